"""The converters for single values."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from types import NoneType
from typing import TYPE_CHECKING, Any

from ..spelling import did_you_mean
from .converter import VALUE, CodecError, Converter, KeyOf, each, is_tagged, show
from .text import Text

if TYPE_CHECKING:
    from .codec import Codec


class Scalar(Converter):
    """A converter whose values are their own data."""

    name: str

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return self.name

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': self.name.lower()}


class NoneConverter(Scalar):
    name, expects, natural = 'None', 'null', frozenset({NoneType})

    def fits(self, value: object) -> bool:
        return value is None or (type(value) is Text and value.is_null)

    def encode(self, value: Any) -> None:
        if not self.fits(value):
            raise self.mismatch(value)

    decode = encode


class BoolConverter(Scalar):
    name, expects, natural = 'bool', 'true or false', frozenset({bool})
    reads = (bool, Text)

    def fits(self, value: object) -> bool:
        return type(value) is bool or (type(value).__module__, type(value).__name__) == ('numpy', 'bool')

    def encode(self, value: Any) -> bool:
        if not self.fits(value):
            raise self.mismatch(value)
        return bool(value)

    def decode(self, data: Any) -> bool:
        read = data.as_bool() if type(data) is Text else None
        return self.encode(data) if read is None else read


class StrConverter(Scalar):
    name, expects, natural = 'str', 'text', frozenset({str})
    reads = (str,)

    def fits(self, value: object) -> bool:
        return isinstance(value, str)

    def encode(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.mismatch(value)
        return str.__str__(value)

    decode = encode


class BytesConverter(Scalar):
    name = expects = 'bytes'
    reads = (bytes,)

    def __init__(self, cls: type) -> None:
        self._cls = cls
        self.natural = frozenset({bytes} if cls is bytes else ())

    def fits(self, value: object) -> bool:
        return isinstance(value, bytes | bytearray)

    def encode(self, value: Any) -> bytes:
        if not self.fits(value):
            raise self.mismatch(value)
        return bytes(value)

    def decode(self, data: Any) -> Any:
        return self._cls(self.encode(data))


class LiteralConverter(Scalar):
    def __init__(self, options: Sequence[Any], converters: Sequence[Converter]) -> None:
        self._options = list(zip(options, converters, strict=True))
        self.name = f'Literal[{", ".join(map(repr, options))}]'
        self.expects = f'one of {", ".join(map(repr, options))}'
        self._plain = {(type(option), option) for option in options if type(option) in _PLAIN}
        self._is_all_plain = len(self._plain) == len(options)

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'literal', 'values': [converter.encode(option) for option, converter in self._options]}

    def fits(self, value: object) -> bool:
        if type(value) in _PLAIN:
            return (type(value), value) in self._plain
        return any(converter.fits(value) and value == option for option, converter in self._options)

    def may_read(self, data: Any) -> bool:
        return type(data) in (Text, float) or not self._is_all_plain or (type(data) in _PLAIN and self.fits(data))

    def encode(self, value: Any) -> Any:
        for option, converter in self._options:
            if converter.fits(value) and value == option:
                return converter.encode(option)
        raise self.mismatch(value)

    def decode(self, data: Any) -> Any:
        if type(data) in _PLAIN and (type(data), data) in self._plain:
            return data
        read: dict[Converter, Any] = {}  # once for each type, however many options have it
        for option, converter in self._options:
            if converter not in read:
                read[converter] = _REFUSED
                with suppress(CodecError):
                    read[converter] = converter.decode(data)
            if read[converter] == option:
                return option
        raise self.mismatch(data, lambda: did_you_mean(show(data), [str(option) for option, _ in self._options]))


_PLAIN = frozenset({NoneType, bool, int, str, bytes})
_REFUSED = object()


class EnumConverter(Converter):
    """A member is written by name, so that reordering an enum changes no stored value."""

    def __init__(self, cls: type[enum.Enum], codec: Codec) -> None:
        self._cls, self._codec = cls, codec
        self.expects = f'one of {", ".join(cls.__members__)}'
        self._by_name = dict(cls.__members__)
        self._by_text = {str(member.value).casefold(): member for member in cls}
        self._by_text |= {name.casefold(): member for name, member in cls.__members__.items()}
        self._by_number = {member.value: member for member in cls if type(member.value) is int}

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def may_read(self, data: Any) -> bool:
        return self._member(data) is not None

    def encode(self, value: Any) -> Any:
        member = value if self.fits(value) else self.decode(value)
        if member is not value and self._codec.lossless and member != value:
            return self._codec.encode_unconverted(value)
        return self._write(member)

    def decode(self, data: Any) -> Any:
        if (member := self._member(data)) is not None:
            return member
        if self.fits(data):
            return data
        if self._codec.lossless and is_tagged(data, 'Any'):
            return self._codec.converter(Any).decode(data[VALUE])
        raise self.mismatch(data, lambda: did_you_mean(show(data), self._by_name))

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return f'enum[{", ".join(sorted(self._by_name))}]'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        kind = 'flag' if issubclass(self._cls, enum.Flag) else 'enum'
        return {'kind': kind, 'name': self._cls.__name__, 'members': list(self._by_name)}

    def _write(self, member: Any) -> Any:
        name = member.name
        if self._by_name.get(name) is not member:  # made by the class's _missing_
            raise self.mismatch(member)
        return name

    def _member(self, data: Any) -> Any:
        if type(data) is str and data in self._by_name:
            return self._by_name[data]
        if type(data) is int and data in self._by_number:
            return self._by_number[data]
        if (isinstance(data, str) or (isinstance(data, int) and data.bit_length() < 1024)) and not self.fits(data):
            return self._by_name.get(str(data), self._by_text.get(str(data).casefold()))
        return None


class FlagConverter(EnumConverter):
    """A list of names. In state, a number at its end holds the bits that have no name.

    Input has no such number: a flag class keeps each value that it is ever given, so a client could fill the memory.
    """

    def may_read(self, data: Any) -> bool:
        return type(data) is list or super().may_read(data)

    def decode(self, data: Any) -> Any:
        if type(data) is not list:
            return EnumConverter.decode(self, data)
        bits = self._bits(data)
        try:
            return self._cls(bits)
        except ValueError:
            raise self.mismatch(data) from None

    def _bits(self, data: Any) -> Any:
        if type(data) is list:
            return reduce(or_, each(self._bits, data)) if data else 0
        if self._codec.exact and type(data) in (int, dict):
            return self._codec.converter(int).decode(data)
        return EnumConverter.decode(self, data)._value_

    def _write(self, member: Any) -> Any:
        left, names = member.value, []
        flags: list[Any] = [*member, *self._by_name.values()]  # single bits first, then the names of several
        for flag in flags:
            if flag is not None and flag.name in self._by_name and flag.value & left and flag in member:
                names.append(flag.name)
                left &= ~flag.value
        if left and not self._codec.exact:
            raise self.mismatch(member, '\n  Give each of its bits a name.')
        if not left or self._codec.basic:
            return names
        return self._codec.extended([*names, self._codec.converter(int).encode(left)])
