"""The converters for annotations that leave the type open: unions, and Any."""

from __future__ import annotations

import enum
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Integral, Real
from operator import methodcaller
from types import NoneType
from typing import TYPE_CHECKING, Any

from ..source import type_name
from .containers import is_array, is_vector
from .converter import TAG, VALUE, CodecError, Converter, KeyOf, at, each, is_tagged, show
from .memo import Memo, unshared
from .numbers import EntityConverter, FloatConverter, IntConverter, Number
from .records import ClassConverter, Record
from .scalars import BoolConverter, LiteralConverter, NoneConverter, Scalar, StrConverter
from .text import Text

if TYPE_CHECKING:
    from .codec import Codec

# Text could be any of these, so the narrowest is tried first, and str, which takes all, last.
_NARROWNESS: tuple[type[Converter], ...] = (NoneConverter, BoolConverter, IntConverter, FloatConverter, Converter)


class OrNone(Converter):
    """`T | None`, which is always plain: no other converter writes null."""

    def __init__(self, converter: Converter, *, declared: bool) -> None:
        self._converter, self._declared = converter, declared
        self.expects, self.natural = converter.expects, converter.natural | {NoneType}
        self.ready = converter.ready | {NoneType}
        self.encode_other = converter.encode_other

    def fits(self, value: object) -> bool:
        return value is None or self._converter.fits(value)

    def encode(self, value: Any) -> Any:
        return None if value is None else self._converter.encode(value)

    def decode(self, data: Any) -> Any:
        return None if data is None or (type(data) is Text and data.is_null) else self._converter.decode(data)

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        return super().encode_all(values) if NoneType in map(type, values) else self._converter.encode_all(values)

    def decode_all(self, data: Sequence[Any]) -> Sequence[Any]:
        plain = {NoneType, Text}.isdisjoint(map(type, data))
        return self._converter.decode_all(data) if plain else super().decode_all(data)

    def parts(self) -> Iterable[Converter]:
        return [self._converter]

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return self._converter.signature(within) + (' | None' if self._declared else '')

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        inner = self._converter.describe(key_of)
        return {'kind': 'optional', 'item': inner} if self._declared else inner


class UnionConverter(Converter):
    """Numbers, text and bools are written plainly. Any other member is tagged."""

    def __init__(self, converters: Sequence[Converter], codec: Codec) -> None:
        self._codec = codec
        self._converters = sorted(converters, key=_narrowness)
        self._readers: dict[object, list[Converter]] = {}
        self.expects = ' or '.join(dict.fromkeys(converter.expects for converter in converters))
        if not any(isinstance(converter, EntityConverter) for converter in self._converters):
            self.ready = frozenset().union(
                *(converter.ready for converter in self._converters if isinstance(converter, Scalar))
            )

    @cached_property
    def _members(self) -> dict[str, Converter]:
        """By their tags. Worked out on first use, as a member may refer to this union."""
        return {
            type_name(converter.cls) if isinstance(converter, ClassConverter) else converter.signature(): converter
            for converter in self._converters
        }

    @cached_property
    def _writers(self) -> list[tuple[str, Converter]]:
        """An enum may also be a str or an int, so the other members are asked before the scalars."""
        return sorted(self._members.items(), key=lambda member: isinstance(member[1], Scalar))

    @cached_property
    def _by_tag(self) -> dict[str, Converter]:
        # A float field may write these tags too.
        floats = [converter for converter in self._converters if isinstance(converter, FloatConverter)]
        return {tag: converter for converter in floats for tag in ('int', 'Fraction')} | self._members

    def fits(self, value: object) -> bool:
        return any(converter.fits(value) for converter in self._converters)

    def encode(self, value: Any) -> Any:
        writers = [(name, converter) for name, converter in self._writers if converter.fits(value)]
        if isinstance(value, dict):  # every typed dict fits, so those that have its keys come first
            writers.sort(key=lambda writer: isinstance(writer[1], Record) and not writer[1].has_keys_of(value))
        errors = []
        for name, converter in writers:
            try:
                data = converter.encode(value)
            except CodecError as error:
                if isinstance(converter, ClassConverter):  # its base or its subclass would fail in the same way
                    raise
                errors.append(error)  # as where a list of text meets the first of `list[int] | list[str]`
                continue
            if isinstance(converter, ClassConverter):
                return self._tagged_class(converter, data)
            if isinstance(converter, LiteralConverter) and self.decode(data) != value:  # an enum's name, taken for text
                return {TAG: name, VALUE: data}
            return data if isinstance(converter, Scalar) else {TAG: name, VALUE: data}
        raise errors[0] if errors else self.mismatch(value)

    def decode(self, data: Any) -> Any:
        cls = type(data)
        if cls in self.ready:
            return data
        if cls is dict and isinstance(tag := data.get(TAG), str) and (converter := self._member_for(tag)):
            if not isinstance(converter, ClassConverter | Number) and len(data) == 2 and VALUE in data:
                return at(VALUE, converter.decode, data[VALUE])
            return converter.decode(data)
        if cls in (dict, list) and data and not (codec := self._codec).memo:
            codec.memo = Memo()
            try:
                return self.decode(data if codec.finite else unshared(data))  # a message has no aliases
            finally:
                codec.memo = None
        if (cls in (dict, list) and not data) or (cls is int and -32 <= data < 128):
            # A frame may hold 250,000 of these one-byte values, and a union may have many members.
            key = cls, data or None
            readers = self._readers.get(key) or self._readers.setdefault(key, self._readers_of(data))
        else:
            readers = self._readers_of(data)
        errors = []
        for converter in readers:
            try:
                return converter.decode(data)
            except CodecError as error:
                errors.append(error.with_traceback(None))
        deepest = max(errors, key=lambda error: len(error.path))  # the member that the data most resembles
        raise deepest if deepest.path or len(errors) == 1 else self.mismatch(data)

    def _readers_of(self, data: Any) -> list[Converter]:
        """The members to try, in order."""
        for converter in self._converters if type(data) is not Text else ():
            if converter.fits(data):
                return [converter]
        return sorted(self._converters, key=methodcaller('may_read', data), reverse=True)

    def _member_for(self, tag: str) -> Converter | None:
        if tag in self._by_tag:
            return self._by_tag[tag]
        for converter in self._converters:
            if isinstance(converter, ClassConverter) and self._codec.is_subclass(converter.cls, tag):
                return self._by_tag.setdefault(tag, converter)
        # A tag spells out the member. `A | B` and `B | A` share a converter, so it may have either order within.
        named = {
            name: converter for name, converter in self._members.items() if '[' in name and _head(name) == _head(tag)
        }
        alike = [
            converter for name, converter in named.items() if len(name) == len(tag) and sorted(name) == sorted(tag)
        ]
        if not alike and self._codec.lossless:  # an enum's members or a class's fields have changed since the save
            alike = list(named.values())
        return alike[0] if len(alike) == 1 else None

    def _tagged_class(self, converter: ClassConverter, data: Any) -> Any:
        if type(data) is not dict or TAG not in data:
            return converter.tagged(data)
        if self._member_for(data[TAG]) is not converter and not self._is_same_class(converter, data[TAG]):
            raise CodecError(f'two classes in this union are named {data[TAG]!r}. Rename one.')
        return data

    def _is_same_class(self, converter: ClassConverter, tag: str) -> bool:
        reader, subclass = self._member_for(tag), self._codec.subclass
        return isinstance(reader, ClassConverter) and subclass(reader.cls, tag) is subclass(converter.cls, tag)

    def parts(self) -> Iterable[Converter]:
        return self._converters

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return ' | '.join(dict.fromkeys(converter.signature(within) for converter in self._converters))

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        members = [{'tag': tag, 'type': converter.describe(key_of)} for tag, converter in self._members.items()]
        return {'kind': 'union', 'members': members}


def _head(signature: str) -> str:
    return signature.partition('[')[0]


def _narrowness(converter: Converter) -> int:
    if isinstance(converter, StrConverter):
        return len(_NARROWNESS)
    return next(rank for rank, kind in enumerate(_NARROWNESS) if isinstance(converter, kind))


_TAGGED: dict[str, Any] = {
    'list': list[Any],
    'tuple': tuple[Any, ...],
    'set': set[Any],
    'frozenset': frozenset[Any],
    'deque': deque[Any],
    'dict': dict[Any, Any],
}


class AnyConverter(Converter):
    """Plain data stands for itself. Other collections, vectors and the codec's known classes are tagged."""

    expects = 'plain data'

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.natural = frozenset({NoneType, bool, str, bytes}) | codec.converter(float).natural
        self.ready = self.natural | {int}

    def fits(self, value: object) -> bool:
        return True

    def encode(self, value: Any) -> Any:
        cls, converter = value.__class__, self._codec.converter
        if cls in self.natural:
            return value
        if cls is list:
            return list(self.encode_all(value))
        if cls is dict and TAG not in value and {str}.issuperset(map(type, value)):
            return converter(dict[str, Any]).encode(value)
        if not isinstance(value, enum.Enum):
            for plain, kind in ((int, Integral), (float, Real), (str, str)):
                if isinstance(value, kind):
                    return converter(plain).encode(value)
            if converter(bool).fits(value):
                return bool(value)
        name = type_name(cls)
        hint = self._hint(name)
        if hint is None or getattr(hint, '__origin__', hint) is not cls:
            raise CodecError(
                f"{show(value)} can't be stored or sent where no annotation names its class.\n"
                '  Annotate the field with a class that can be, or mark it transient=True.'
            )
        return {TAG: name, VALUE: converter(hint).encode(value)}

    def decode(self, data: Any, anew: bool = False) -> Any:
        cls, codec = type(data), self._codec
        if cls is not list and cls is not dict:
            if cls in self.ready:
                return data
            if cls is float:
                return codec.converter(float).decode(data)
            if cls is tuple and codec.finite:  # a map's key in a message
                return tuple(map(self.decode, data))
            return self.decode(data.guess() if cls is Text else self.encode(data))  # the latter is given from Python
        if not data:
            return cls()
        if codec.memo and not anew:
            return codec.memo.decode(self.decode, data)
        if cls is list:
            return data.copy() if self.ready.issuperset(map(type, data)) else each(self.decode, data)
        if TAG not in data:
            if self.ready.issuperset(map(type, data)):
                return self._decode_values(data)
            return self._mapping.decode(data)
        if data[TAG] == 'int' or (data[TAG] == 'Fraction' and 'Fraction' not in codec.types):
            return codec.converter(int).decode(data)
        if codec.lossless and is_tagged(data, 'Any'):
            return self.decode(data[VALUE])
        hint = self._hint(data[TAG]) if isinstance(data[TAG], str) else None
        if hint is None or len(data) != 2 or VALUE not in data:
            raise CodecError(lambda: f'{show(data[TAG])} is not a known type, or has no {VALUE}.', TAG)
        return at(VALUE, codec.converter(hint).decode, data[VALUE])

    def _decode_values(self, data: dict[Any, Any]) -> dict[Any, Any]:
        values = data.copy()
        for key, item in data.items():
            if type(item) not in self.ready:
                values[key] = at(key, self.decode, item)
        return values

    @cached_property
    def _mapping(self) -> Converter:
        return self._codec.converter(dict[Any, Any])

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return 'Any'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'any'}

    def _hint(self, name: str) -> Any:
        for module, belongs in (('pyglm.glm', is_vector), ('numpy', is_array)):
            found = vars(sys.modules[module]).get(name) if module in sys.modules else None
            if isinstance(found, type) and belongs(found):
                return found
        return _TAGGED.get(name) or self._codec.types.get(name)
