"""The forms of single values."""

from __future__ import annotations

import enum
import math
import re
from collections.abc import Callable, Sequence
from numbers import Integral, Real
from pathlib import PurePath
from types import NoneType
from typing import Any

import msgspec

from ..spelling import did_you_mean
from .form import TAG, VALUE, CodecError, Form, each, show
from .text import Text

_INT64 = range(-(2**63), 2**64)
_GROUPED = re.compile(r"[-+]?\d{1,3}([\s,.']\d{3})+")


class Scalar(Form):
    """A form whose values are their own data."""

    name: str

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return self.name


class NoneForm(Scalar):
    name, expects, natural = 'None', 'null', frozenset({NoneType})

    def fits(self, value: object) -> bool:
        return value is None or (type(value) is Text and value.is_null)

    def encode(self, value: Any) -> None:
        if not self.fits(value):
            raise self.mismatch(value)

    decode = encode


class BoolForm(Scalar):
    name, expects, natural = 'bool', 'true or false', frozenset({bool})

    def fits(self, value: object) -> bool:
        return type(value) is bool or (type(value).__module__, type(value).__name__) == ('numpy', 'bool')

    def encode(self, value: Any) -> bool:
        if not self.fits(value):
            raise self.mismatch(value)
        return bool(value)

    def decode(self, data: Any) -> bool:
        read = data.as_bool() if type(data) is Text else None
        return self.encode(data) if read is None else read


class IntForm(Scalar):
    name, expects = 'int', 'a whole number'

    def __init__(self, *, exact: bool) -> None:
        self._exact = exact  # then a float that has crept into the field is kept, not refused

    def fits(self, value: object) -> bool:
        return type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))

    def encode(self, value: Any) -> Any:
        if self.fits(value):
            return int(value) if int(value) in _INT64 else {TAG: 'int', VALUE: hex(value)}
        if self._exact and isinstance(value, Real):
            return value if isinstance(value, bool) else float(value)
        return self.encode(self._whole(value))

    def decode(self, data: Any) -> Any:
        if type(data) is int or (self._exact and type(data) in (float, bool)):
            return data
        if self._exact and type(data) is dict and data.get(TAG) == 'int':
            data = Text(data.get(VALUE))
        if type(data) is not Text:
            return self._whole(data)
        if (read := data.as_int()) is None:
            raise self.mismatch(data, '\n  Write no separator for thousands.' if _GROUPED.fullmatch(data) else '')
        return read

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        if {int}.issuperset(map(type, values)) and (not values or (min(values) in _INT64 and max(values) in _INT64)):
            return values
        return each(self.encode, values)

    def decode_all(self, data: Sequence[Any], /) -> Sequence[Any]:
        return data if {int}.issuperset(map(type, data)) else each(self.decode, data)

    def _whole(self, value: Any) -> int:
        # JavaScript has no ints, so 3.0 must pass. Above 2**53 a float no longer says which int it means.
        if self.fits(value) or (isinstance(value, float) and value.is_integer() and abs(value) <= 2**53):
            return int(value)
        raise self.mismatch(value)


class EntityForm(IntForm):
    name, expects = 'Entity', 'an entity id'

    def __init__(self, remap: Callable[[int], int] | None) -> None:
        super().__init__(exact=False)
        self._remap = remap

    def encode(self, value: Any) -> Any:
        return self.decode(value)

    def decode(self, data: Any) -> Any:
        entity = super().decode(data)
        if entity not in _INT64:
            raise self.mismatch(data)
        return self._remap(entity) if self._remap else entity

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        return each(self.encode, values) if self._remap else super().encode_all(values)

    decode_all = encode_all


class FloatForm(Scalar):
    name = 'float'

    def __init__(self, *, exact: bool, finite: bool) -> None:
        self.expects = 'a finite number' if finite else 'a number'
        self.natural = frozenset(() if finite else {float})
        self._exact, self._finite = exact, finite

    def fits(self, value: object) -> bool:
        return type(value) is float or (isinstance(value, Real) and not isinstance(value, bool))

    def encode(self, value: Any) -> Any:
        if self._exact and type(value) in (int, bool) and value in _INT64:
            return value
        try:
            if self.fits(value) and (math.isfinite(value) or not self._finite):
                return float(value)
        except OverflowError:
            pass
        raise self.mismatch(value)

    def decode(self, data: Any) -> Any:
        if type(data) is not Text:
            return self.encode(data)
        read = data.as_float()
        if read is None and (read := data.as_int()) is None:
            advice = '\n  Write a point for decimals, and no separator for thousands.' if ',' in data else ''
            raise self.mismatch(data, advice)
        return self.encode(read)


class StrForm(Scalar):
    name, expects, natural = 'str', 'text', frozenset({str})

    def fits(self, value: object) -> bool:
        return isinstance(value, str)

    def encode(self, value: Any) -> str:
        if not isinstance(value, str):
            raise self.mismatch(value)
        return str.__str__(value)

    decode = encode


class BytesForm(Scalar):
    name = expects = 'bytes'

    def __init__(self, cls: type) -> None:
        self._cls = cls

    def fits(self, value: object) -> bool:
        return isinstance(value, bytes | bytearray)

    def encode(self, value: Any) -> bytes:
        if not self.fits(value):
            raise self.mismatch(value)
        return bytes(value)

    def decode(self, data: Any) -> Any:
        return self._cls(self.encode(data))


class LiteralForm(Scalar):
    def __init__(self, options: Sequence[Any], forms: Sequence[Form]) -> None:
        self._options = list(zip(options, forms, strict=True))
        self.name = f'Literal[{", ".join(map(repr, options))}]'
        self.expects = f'one of {", ".join(map(repr, options))}'

    def fits(self, value: object) -> bool:
        return any(form.fits(value) and value == option for option, form in self._options)

    def encode(self, value: Any) -> Any:
        for option, form in self._options:
            if form.fits(value) and value == option:
                return form.encode(option)
        raise self.mismatch(value)

    def decode(self, data: Any) -> Any:
        for option, form in self._options:
            try:
                if form.decode(data) == option:
                    return option
            except CodecError:
                continue
        raise self.mismatch(data, did_you_mean(show(data), [str(option) for option, _ in self._options]))


class EnumForm(Form):
    """A member is written by name, so that reordering an enum changes no stored value. Flags are lists of names."""

    def __init__(self, cls: type[enum.Enum]) -> None:
        self._cls = cls
        self.expects = f'one of {", ".join(cls.__members__)}'
        self._members = {str(member.value).casefold(): member for member in cls}
        self._members |= {name.casefold(): member for name, member in cls.__members__.items()}

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def encode(self, value: Any) -> Any:
        member = value if self.fits(value) else self.decode(value)
        return [flag.name for flag in member] if isinstance(member, enum.Flag) else member.name

    def decode(self, data: Any) -> Any:
        if self.fits(data):
            return data
        if type(data) is list and issubclass(self._cls, enum.Flag):
            flags = self._cls(0)
            for flag in each(self.decode, data):
                flags |= flag
            return flags
        if isinstance(data, str | int):
            member = self._cls.__members__.get(str(data), self._members.get(str(data).casefold()))
            if member is not None:
                return member
        raise self.mismatch(data, did_you_mean(show(data), self._cls.__members__))

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return f'enum[{", ".join(sorted(self._cls.__members__))}]'


class AsTextForm(Form):
    """Paths, and what msgspec writes as text: dates, times, UUIDs and decimals."""

    def __init__(self, cls: type) -> None:
        self._cls = cls
        self.expects = f'a {cls.__name__}'

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def encode(self, value: Any) -> Any:
        if not self.fits(value):
            raise self.mismatch(value)
        return value.as_posix() if isinstance(value, PurePath) else msgspec.to_builtins(value)

    def decode(self, data: Any) -> Any:
        if self.fits(data):
            return data
        if not isinstance(data, str):
            raise self.mismatch(data)
        try:
            return self._cls(data) if issubclass(self._cls, PurePath) else msgspec.convert(str(data), self._cls)
        except msgspec.ValidationError:
            raise self.mismatch(data) from None

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return self._cls.__name__
