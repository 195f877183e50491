"""The converters for collections, vectors and arrays."""

from __future__ import annotations

import dataclasses
import math
import sys
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from .converter import TAG, VALUE, CodecError, Converter, KeyOf, at, each, is_blank, is_tagged, show
from .hashing import safe_keys
from .numbers import FLOAT32_OVERFLOW
from .text import Text

if TYPE_CHECKING:
    from .codec import Codec

MAX_EMPTY_ARRAY = 2**20
"""For input: the product of an empty array's other dimensions. No bytes stand behind them, but a loop visits them."""

_SEQUENCES = (list, tuple, set, frozenset, deque)
_SETS = (set, frozenset)
_TEXT = frozenset({str})


class SequenceConverter(Converter):
    """Lists, sets, deques, and tuples of any length. Each stands in for another, and a save tags it if it does."""

    expects = 'a list'

    def __init__(self, cls: type, item: Converter, codec: Codec) -> None:
        self._cls, self._item, self._codec = cls, item, codec
        self.reads = (*_SEQUENCES, Text, *([dict] if cls is deque else []))

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def encode(self, value: Any) -> Any:
        if type(value) is not self._cls and not self.fits(value):
            return self._encode_stand_in(value)
        items = list(self._item.encode_all(list(value)))
        if self._cls in _SETS:
            items.sort(key=repr)  # a set's own order differs from process to process
        elif self._cls is deque and value.maxlen is not None:
            return {'maxlen': value.maxlen, 'items': items}
        return items

    def decode(self, data: Any) -> Any:
        if type(data) is not list:
            return self._decode_other(data)
        if not data:
            return self._cls()
        items = self._item.decode_all(data)
        if self._cls not in _SETS:
            return self._cls(items)
        try:
            return self._cls(_as_keys(items, self._codec, in_set=True))
        except TypeError as error:
            reason = str(error)
        raise CodecError(lambda: f"a set can't hold {show(data)}: {reason}.")

    def parts(self) -> Iterable[Converter]:
        return [self._item]

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        rest = ', ...' if self._cls is tuple else ''
        return f'{self._cls.__name__}[{self._item.signature(within)}{rest}]'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'list', 'name': self._cls.__name__, 'item': self._item.describe(key_of)}

    def _encode_stand_in(self, value: Any) -> Any:
        cls = next((cls for cls in _SEQUENCES if isinstance(value, cls)), None)
        if cls is None:
            raise self.mismatch(value)
        if self._codec.lossless:
            return self._codec.extended({TAG: cls.__name__, VALUE: self._of(cls).encode(value)})
        items = self._of(cls).encode(value) if cls in _SETS else self._of(list).encode(list(value))
        if self._cls in _SETS and cls not in _SETS:
            self.decode(items)  # refuses what no set can hold
        return items

    def _decode_other(self, data: Any) -> Any:
        if isinstance(data, _SEQUENCES):
            return self.decode(list(data))
        if is_blank(data):
            return self._cls()
        is_bounded = self._cls is deque and type(data) is dict and data.keys() == {'maxlen', 'items'}
        if is_bounded and type(data['maxlen']) is int and 0 <= data['maxlen'] <= sys.maxsize:
            return deque(at('items', self._of(list).decode, data['items']), data['maxlen'])
        for cls in _SEQUENCES if self._codec.lossless else ():
            if is_tagged(data, cls.__name__):
                return self._of(cls).decode(data[VALUE])
        raise self.mismatch(data)

    def _of(self, cls: type) -> SequenceConverter:
        return SequenceConverter(cls, self._item, self._codec)


def _as_keys(keys: Sequence[Any], codec: Codec, *, in_set: bool) -> Sequence[Any]:
    """Decoded values, ready for a set or a dict. Raises TypeError where one has no hash."""
    try:
        hashes = list(map(hash, keys))
    except TypeError:
        keys = list(map(_frozen, keys))
        hashes = list(map(hash, keys))
    return safe_keys(keys, hashes, in_set=in_set) if codec.finite and len(keys) > 1 else keys


def _frozen(key: Any) -> Any:
    """A key that is annotated `Sequence` or `Set` is read as a list or a set, but was a tuple or a frozenset."""
    if type(key) in (list, tuple, deque):
        return tuple(map(_frozen, key))
    if isinstance(key, tuple) and hasattr(key, '_make'):
        return key._make(map(_frozen, key))
    if dataclasses.is_dataclass(key) and key.__hash__ is not None:
        for spec in dataclasses.fields(key):
            if spec.compare and spec.hash is not False:
                object.__setattr__(key, spec.name, _frozen(getattr(key, spec.name)))
    return frozenset(key) if type(key) is set else key


class TupleConverter(Converter):
    def __init__(self, items: Sequence[Converter], codec: Codec) -> None:
        self._items, self._codec = items, codec
        self._ready = frozenset.intersection(*(item.ready for item in items))
        self.expects = f'a list of {len(items)}'

    def fits(self, value: object) -> bool:
        return isinstance(value, tuple) and len(value) == len(self._items)

    def may_read(self, data: Any) -> bool:
        return isinstance(data, list | tuple) and len(data) == len(self._items)

    def encode(self, value: Any) -> Any:
        if not self.may_read(value):
            raise self.mismatch(value)
        data = [at(i, converter.encode, value[i]) for i, converter in enumerate(self._items)]
        if self._codec.lossless and isinstance(value, list):
            return self._codec.extended({TAG: 'list', VALUE: data})
        return data

    def decode(self, data: Any) -> Any:
        if (type(data) is not list or len(data) != len(self._items)) and not self.may_read(data):
            if self._codec.lossless and is_tagged(data, 'list'):
                return list(self.decode(data[VALUE]))
            raise self.mismatch(data)
        if self._ready.issuperset(map(type, data)):
            return tuple(data)
        return tuple([at(i, converter.decode, data[i]) for i, converter in enumerate(self._items)])

    def parts(self) -> Iterable[Converter]:
        return self._items

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return f'tuple[{", ".join(item.signature(within) for item in self._items)}]'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'tuple', 'items': [item.describe(key_of) for item in self._items]}


class MappingConverter(Converter):
    """A mapping whose keys don't all come out as text or whole numbers is written as a list of pairs."""

    expects = 'a mapping'
    reads = (dict, list, Text)

    def __init__(self, cls: type, key: Converter, item: Converter, codec: Codec) -> None:
        self._cls, self._key, self._item, self._codec = cls, key, item, codec

    def fits(self, value: object) -> bool:
        return type(value) is dict or (type(value) is not list and isinstance(value, Mapping))

    def encode(self, value: Any) -> Any:
        if type(value) is dict and str in self._key.natural and _TEXT.issuperset(map(type, value)):
            return self._encode_by_text(value)
        if not self.fits(value):
            raise self.mismatch(value)
        if not isinstance(value, dict):
            self._codec.unproven += 1  # it may be hashable, and serve as a key where a dict can't
        try:
            keys, items = self._key.encode_all([*value]), self._item.encode_all([*value.values()])
        except CodecError as error:
            raise _by_key(error, [*value]) from error.__cause__
        if not {str, int}.issuperset(map(type, keys)):
            pairs = [[key, item] for key, item in zip(keys, items, strict=True)]
            if len(set(map(repr, keys))) < len(keys):
                self.decode(pairs)  # refuses keys that would come back as one
            return pairs
        return self._build(dict, keys, items, keys)

    def _encode_by_text(self, value: dict[str, Any]) -> dict[str, Any]:
        """The usual case, in which the keys need no conversion and no checks."""
        try:
            return dict(zip(value, self._item.encode_all([*value.values()]), strict=True)) if value else {}
        except CodecError as error:
            raise _by_key(error, [*value]) from error.__cause__

    def decode(self, data: Any) -> Any:
        if type(data) is dict or self.fits(data):
            if not data:
                return self._cls()
            if self._key.ready.issuperset(map(type, data)) and self._item.ready.issuperset(map(type, data.values())):
                return self._cls(data)
            written, items = [*data], [*data.values()]
        elif type(data) is list and {list}.issuperset(map(type, data)) and {2}.issuperset(map(len, data)):
            if not data:
                return self._cls()
            written, items = zip(*data, strict=True)  # type: ignore[assignment]
        elif is_blank(data):
            return self._cls()
        else:
            raise self.mismatch(data)
        try:
            keys, values = self._key.decode_all(written), self._item.decode_all(items)
        except CodecError as error:
            raise _by_key(error, written) from error.__cause__
        try:
            if keys is not written or type(data) is list:  # or they are a dict's keys already
                keys = _as_keys(keys, self._codec, in_set=False)
        except TypeError:
            raise CodecError(lambda: f"one of {show(keys)} can't be a key.") from None
        return self._build(self._cls, keys, values, written)

    @staticmethod
    def _build(cls: type, keys: Sequence[Any], items: Sequence[Any], written: Sequence[Any]) -> Any:
        made = dict(zip(keys, items, strict=True))
        if len(made) < len(keys):
            again = next(i for i, key in enumerate(keys) if made.pop(key, made) is made)
            raise CodecError(lambda: f'the key {show(keys[again])} appears twice.', written[again])
        return made if cls is dict else cls(made)

    def parts(self) -> Iterable[Converter]:
        return self._key, self._item

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return f'dict[{self._key.signature(within)}, {self._item.signature(within)}]'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'map', 'key': self._key.describe(key_of), 'item': self._item.describe(key_of)}


def _by_key(error: CodecError, keys: Sequence[Any]) -> CodecError:
    """Puts the key in the place of the position with which the error's path begins."""
    error.path[0] = keys[error.path[0]]  # type: ignore[call-overload]
    return error


class VectorConverter(Converter):
    """PyGLM's vectors, quaternions (w first) and matrices (by column), as lists."""

    def __init__(self, cls: Any, part: Converter, codec: Codec) -> None:
        self._cls, self._part, self._codec = cls, part, codec
        self._length = len(cls())
        self._holds_ints = part_type(cls) is int
        # A save whose ints wrap around has to open all the same.
        self._range = None if codec.lossless and self._holds_ints else _range_of(cls)
        self.expects = f'a list of {self._length}'

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def may_read(self, data: Any) -> bool:
        return isinstance(data, (list, tuple)) and len(data) == self._length

    def encode(self, value: Any) -> Any:
        if type(value) is self._cls and not self._codec.finite:
            return value.to_list()
        parts = list(value) if is_vector(type(value)) else value
        if not self.may_read(parts):
            raise self.mismatch(value)
        data = each(self._part.encode, parts)
        self._check_range(self._part.decode_all(data))
        return self._codec.encode_unconverted(value) if self._codec.lossless and not self.fits(value) else data

    def decode(self, data: Any) -> Any:
        if not self.may_read(data):
            if self._codec.lossless and is_tagged(data, 'Any'):
                return self._codec.converter(Any).decode(data[VALUE])
            if not self.fits(data):
                raise self.mismatch(data)
            data = data.to_list()
        parts = self._part.decode_all(data)
        self._check_range(parts)
        try:
            return self._cls(*parts)
        except (TypeError, OverflowError, UserWarning):
            raise self.mismatch(data) from None

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return str(self._cls.__name__)

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {
            'kind': 'vector',
            'name': self._cls.__name__,
            'length': self._length,
            'item': self._part.describe(key_of),
        }

    def _check_range(self, parts: Sequence[Any]) -> None:
        if self._range:
            low, high = self._range
            for part in parts:
                if not low < part < high and (self._holds_ints or abs(part) < math.inf):
                    raise CodecError(f"a {self._cls.__name__} can't hold {show(part)}.")


def is_vector(cls: type) -> bool:
    return cls.__module__ in ('glm', 'pyglm.glm') and cls.__name__ != 'array'


def _range_of(cls: Any) -> tuple[float, float] | None:
    """Just outside what the numbers of a vector or a quaternion can be. PyGLM wraps or rounds the rest to infinity."""
    if part_type(cls) not in (int, float):
        return None
    bits = 8 * len(cls().to_bytes()) // len(cls())
    if part_type(cls) is float:
        return (-FLOAT32_OVERFLOW, FLOAT32_OVERFLOW) if bits == 32 else None
    return (-1, 2**bits) if cls.__name__.startswith('u') else (-(2 ** (bits - 1)) - 1, 2 ** (bits - 1))


def part_type(cls: Any) -> type:
    """The type of a vector's numbers, or of a matrix's columns."""
    return type(next(iter(cls())) * 1) if 'mat' in cls.__name__ else type(cls()[0])  # a column is a view until used


class ArrayConverter(Converter):
    """NumPy arrays of numbers: their little-endian bytes."""

    expects = 'an array of numbers'

    def __init__(self, dtype: Any, codec: Codec) -> None:
        """`dtype` is the one that the annotation names, or None. Input must be within its range, and a float's."""
        import numpy  # NumPy loads only where a game uses it

        self._numpy: Any = numpy
        self._codec = codec
        self._float = numpy.dtype(dtype if dtype in (numpy.float16, numpy.float32) else float)
        self._lists = codec.converter(list[Any])

    def fits(self, value: object) -> bool:
        return type(value) is self._numpy.ndarray and value.dtype.kind in 'biuf'  # type: ignore[attr-defined]

    def encode(self, value: Any) -> Any:
        little = self._checked(value, value).astype(value.dtype.newbyteorder('<'), copy=False)
        return {'dtype': value.dtype.name, 'shape': list(value.shape), 'bytes': little.tobytes()}

    def decode(self, data: Any) -> Any:
        np = self._numpy
        try:
            if type(data) is dict and data.keys() == {'dtype', 'shape', 'bytes'} and data['dtype'] in np.sctypeDict:
                dtype = np.dtype(data['dtype'])
                stored = np.uint8 if dtype.kind == 'b' else dtype.newbyteorder('<')  # a bool must end as 0 or 1
                array = np.frombuffer(data['bytes'], stored).reshape(data['shape']).astype(dtype)
            else:
                array = np.array(data if self.fits(data) else self._numbers(data))
        except (TypeError, ValueError, OverflowError):
            raise self.mismatch(data) from None
        return self._checked(array, data)

    def _numbers(self, data: Any) -> Any:
        """Nested lists, with no text in them: NumPy would make every cell as wide as the longest."""
        level = items = self._lists.decode(data)
        while level:
            kinds = set(map(type, level))
            if kinds & {str, bytes}:
                raise self.mismatch(data)
            level = kinds & {list, tuple, deque} and list(chain.from_iterable(level))
        return items

    def _checked(self, array: Any, given: Any) -> Any:
        np = self._numpy
        if not self.fits(array):
            raise self.mismatch(given)
        if not array.size:
            if self._codec.finite and array.ndim > 1 and math.prod(filter(None, array.shape)) > MAX_EMPTY_ARRAY:
                raise CodecError(f'an empty array has the shape {array.shape}, which is too large.')
        elif array.dtype.kind == 'f' and not self._codec.exact:
            finite = np.isfinite(array)
            if self._codec.finite and not finite.all():
                raise CodecError('an array holds NaN or infinity, where each number must be finite.')
            if array.itemsize > self._float.itemsize:
                with np.errstate(over='ignore'):
                    if (np.isinf(array.astype(self._float)) & finite).any():
                        raise CodecError(f"an array holds a number that a {self._float} can't hold.")
        return array

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        return 'array'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'array'}


def is_array(cls: type) -> bool:
    return (cls.__module__, cls.__name__) == ('numpy', 'ndarray')
