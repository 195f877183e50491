"""The forms of collections, vectors and arrays."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .form import CodecError, Form, at, each, is_blank, show

_SEQUENCES = (list, tuple, set, frozenset, deque)


class SequenceForm(Form):
    """Lists, sets, deques, and tuples of any length."""

    expects = 'a list'

    def __init__(self, cls: type, item: Form) -> None:
        self._cls, self._item = cls, item

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def encode(self, value: Any) -> Any:
        if not isinstance(value, _SEQUENCES):
            raise self.mismatch(value)
        items = list(self._item.encode_all(list(value)))
        if isinstance(value, set | frozenset):
            items.sort(key=repr)  # a set's own order differs from process to process
        if self._cls is deque and getattr(value, 'maxlen', None) is not None:
            return {'maxlen': value.maxlen, 'items': items}  # type: ignore[union-attr]
        return items

    def decode(self, data: Any) -> Any:
        if self._cls is deque and type(data) is dict and data.keys() == {'maxlen', 'items'}:
            if type(data['maxlen']) is not int or not 0 <= data['maxlen'] < 2**31:
                raise self.mismatch(data)
            return deque(at('items', self.decode, data['items']), data['maxlen'])
        if is_blank(data):
            return self._cls()
        if not isinstance(data, _SEQUENCES):
            raise self.mismatch(data)
        try:
            return self._cls(self._item.decode_all(list(data)))
        except TypeError as error:
            raise CodecError(f"a set can't hold {show(data)}: {error}.") from None

    def parts(self) -> Iterable[Form]:
        return [self._item]

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        rest = ', ...' if self._cls is tuple else ''
        return f'{self._cls.__name__}[{self._item.signature(within)}{rest}]'


class TupleForm(Form):
    def __init__(self, items: Sequence[Form]) -> None:
        self._items = items
        self.expects = f'a list of {len(items)}'

    def fits(self, value: object) -> bool:
        return isinstance(value, tuple) and len(value) == len(self._items)

    def encode(self, value: Any) -> Any:
        return each(lambda pair: pair[0].encode(pair[1]), self._paired(value))

    def decode(self, data: Any) -> Any:
        return tuple(each(lambda pair: pair[0].decode(pair[1]), self._paired(data)))

    def parts(self) -> Iterable[Form]:
        return self._items

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return f'tuple[{", ".join(item.signature(within) for item in self._items)}]'

    def _paired(self, items: Any) -> zip[tuple[Form, Any]]:
        if not isinstance(items, list | tuple) or len(items) != len(self._items):
            raise self.mismatch(items)
        return zip(self._items, items, strict=True)


class MappingForm(Form):
    """A mapping whose keys don't all come out as text or whole numbers is written as a list of pairs."""

    expects = 'a mapping'

    def __init__(self, cls: type, key: Form, item: Form) -> None:
        self._cls, self._key, self._item = cls, key, item

    def fits(self, value: object) -> bool:
        return isinstance(value, Mapping)

    def encode(self, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise self.mismatch(value)
        pairs = [[at(k, self._key.encode, k), at(k, self._item.encode, v)] for k, v in value.items()]
        return dict(pairs) if all(type(key) in (str, int) for key, _ in pairs) else pairs

    def decode(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            data = data.items()
        elif is_blank(data):
            data = ()
        elif type(data) is not list or not all(type(pair) is list and len(pair) == 2 for pair in data):
            raise self.mismatch(data)
        decoded = self._cls()
        for written, item in data:
            key = at(written, self._key.decode, written)
            try:
                if key in decoded:
                    raise CodecError(f'the key {show(key)} is there twice.', written)
            except TypeError:
                raise CodecError(f"{show(key)} can't be a key.") from None
            decoded[key] = at(written, self._item.decode, item)
        return decoded

    def parts(self) -> Iterable[Form]:
        return self._key, self._item

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return f'dict[{self._key.signature(within)}, {self._item.signature(within)}]'


class VectorForm(Form):
    """PyGLM's vectors, quaternions (w first) and matrices (by column), as lists."""

    def __init__(self, cls: type, part: Form) -> None:
        self._cls = cls
        self._parts = TupleForm([part] * len(cls()))
        self.expects = self._parts.expects

    def fits(self, value: object) -> bool:
        return isinstance(value, self._cls)

    def encode(self, value: Any) -> Any:
        return self._parts.encode(list(value) if is_vector(type(value)) else value)

    def decode(self, data: Any) -> Any:
        try:
            return self._cls(*self._parts.decode(list(data) if self.fits(data) else data))
        except (OverflowError, UserWarning):
            raise self.mismatch(data) from None

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return self._cls.__name__


def is_vector(cls: type) -> bool:
    return cls.__module__ in ('glm', 'pyglm.glm') and cls.__name__ != 'array'


def part_type(cls: Any) -> type:
    """The type of a vector's numbers, or of a matrix's columns."""
    return type(next(iter(cls())) * 1) if 'mat' in cls.__name__ else type(cls()[0])  # a column is a view until used


class ArrayForm(Form):
    """NumPy arrays of numbers: their little-endian bytes."""

    expects = 'an array of numbers'

    def __init__(self, items: Form) -> None:
        self._items = items

    def fits(self, value: object) -> bool:
        return is_array(type(value)) and value.dtype.kind in 'biuf'  # type: ignore[attr-defined]

    def encode(self, value: Any) -> Any:
        if not self.fits(value):
            raise self.mismatch(value)
        little = value.astype(value.dtype.newbyteorder('<'), copy=False)
        return {'dtype': value.dtype.name, 'shape': list(value.shape), 'bytes': little.tobytes()}

    def decode(self, data: Any) -> Any:
        import numpy as np

        try:
            if type(data) is dict and data.keys() == {'dtype', 'shape', 'bytes'} and data['dtype'] in np.sctypeDict:
                dtype = np.dtype(data['dtype'])
                array = np.frombuffer(data['bytes'], dtype.newbyteorder('<')).reshape(data['shape']).astype(dtype)
            else:
                array = np.array(data if self.fits(data) else self._items.decode(data))
        except (TypeError, ValueError, OverflowError):
            raise self.mismatch(data) from None
        if not self.fits(array):
            raise self.mismatch(data)
        return array

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return 'array'


def is_array(cls: type) -> bool:
    return (cls.__module__, cls.__name__) == ('numpy', 'ndarray')
