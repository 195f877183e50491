"""`Codec`: from an annotation to its converter."""

from __future__ import annotations

import collections
import collections.abc
import enum
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from ..entity import Entity
from ..hints import EMPTY
from ..source import type_name
from ..spelling import did_you_mean
from .choices import AnyConverter, OrNone, UnionConverter
from .collector import without_collecting
from .containers import (
    ArrayConverter,
    MappingConverter,
    SequenceConverter,
    TupleConverter,
    VectorConverter,
    is_array,
    is_vector,
    part_type,
)
from .converter import TAG, VALUE, CodecError, Converter, show
from .memo import Memo
from .numbers import EntityConverter, FloatConverter, IntConverter
from .records import ClassConverter, Record, family_of
from .recursion import TOO_DEEP, retried_with_room
from .scalars import (
    BoolConverter,
    BytesConverter,
    EnumConverter,
    FlagConverter,
    LiteralConverter,
    NoneConverter,
    StrConverter,
)
from .textual import TEXT_CONVERTERS

T = TypeVar('T')

_abc = collections.abc
_SEQUENCES: dict[Any, type] = {
    **{cls: cls for cls in (list, set, frozenset, tuple, collections.deque)},
    **dict.fromkeys((_abc.Sequence, _abc.MutableSequence, _abc.Collection, _abc.Iterable), list),
    **dict.fromkeys((_abc.Set, _abc.MutableSet), set),
}
_MAPPINGS: dict[Any, type] = {
    **{cls: cls for cls in (dict, collections.OrderedDict, collections.Counter)},
    **dict.fromkeys((_abc.Mapping, _abc.MutableMapping), dict),
}


class Codec:
    """Writes and reads values by their annotations.

    `types` are the classes that a tag may name where the annotation is Any, and that win where two subclasses share
    a name. `remap` is applied to each `Entity`. The other options say what the data is:

    - By default it is input: each value becomes what its annotation says, or is refused.
    - With `finite` it is a stranger's input. NaN and infinity are refused, as are values that are made to be slow.
    - With `exact` it is state: a number keeps its own type, any field may be None, and `__post_init__` changes no
      field. Without `validate`, for a copy of live state, no validator or `__post_init__` refuses a value.
    - With `lossless` as well it is a save: a value that would be converted, such as a tuple in a list field, is
      written in an extended form that keeps it as it is.
    - With `basic`, nothing is written in an extended form, even where a flag's bits or a time's zone are lost.
    """

    def __init__(
        self,
        types: Mapping[str, type] | None = None,
        *,
        exact: bool = False,
        lossless: bool = False,
        basic: bool = False,
        finite: bool = False,
        validate: bool = True,
        remap: Callable[[int], int] | None = None,
    ) -> None:
        self.types = {} if types is None else types
        self.exact, self.lossless, self.basic = exact, lossless, basic
        self.finite, self.validate, self.remap = finite, validate, remap
        self.extensions = 0
        """How many values have been written in an extended form."""
        self.unproven = 0
        """How many values have been written whose decoding runs the game's own code, which may refuse them."""
        self.memo: Memo | None = None
        """Set while a union tries its members."""
        self.forget_classes()

    def forget_classes(self) -> None:
        """Drops all that it has worked out about classes, because a reload has replaced them."""
        self._records: dict[type, Record] = {}
        self._subclasses: dict[tuple[type, str], type] = {}
        self._converters: dict[Any, Converter] = {
            None: NoneConverter(),
            bool: BoolConverter(),
            int: IntConverter(self),
            float: FloatConverter(self),
            str: StrConverter(),
            Entity: EntityConverter(self),
        }

    def encode(self, value: Any, hint: Any = Any) -> Any:
        """Plain data that shares nothing mutable with `value`. Raises CodecError."""
        try:
            return self.converter(hint).encode(value)
        except RecursionError:
            raise CodecError(TOO_DEEP) from None

    def decode(self, data: Any, hint: Any = Any) -> Any:
        """A value that shares nothing mutable with `data`. Raises CodecError, whatever the data."""
        converter = self.converter(hint)
        if type(data) in converter.ready:
            return data
        if type(data) is float and type(converter) is FloatConverter:  # the usual argument of a call
            return converter.encode(data)
        try:
            return retried_with_room(lambda: without_collecting(converter.decode, data))
        except RecursionError:
            raise CodecError(TOO_DEEP) from None

    def extended(self, data: T) -> T:
        """Counts data that is in an extended form, which not every reader of format 1 knows."""
        self.extensions += 1
        return data

    def encode_unconverted(self, value: Any) -> Any:
        """The extended form of a value that only stands in for one of its annotation."""
        return self.extended({TAG: 'Any', VALUE: self.converter(Any).encode(value)})

    def converter(self, hint: Any) -> Converter:
        converter = self._converters.get(hint)
        if converter is None:
            converter = self._converters[hint] = self._make(hint)
        return converter

    def field_converter(self, hint: Any) -> Converter:
        converter = self.converter(hint)
        return (
            OrNone(converter, declared=False) if self.exact and types.NoneType not in converter.natural else converter
        )

    def record(self, cls: type) -> Record:
        """The converter for exactly this dataclass, field by field."""
        if cls not in self._records:
            self._records[cls] = Record(cls, self)
        return self._records[cls]

    def class_converter(self, cls: type) -> ClassConverter:
        converter = self.converter(cls)
        if not isinstance(converter, ClassConverter):
            raise CodecError(f"a {cls.__name__} can't be used in place of its base class.")
        return converter

    def subclass(self, base: type, name: object) -> type:
        """The class of that name among `base` and its subclasses. Of several: the known one, else the newest."""
        if not isinstance(name, str):
            raise CodecError(lambda: f'expected the name of a kind of {type_name(base)}, not {show(name)}.')
        if (base, name) not in self._subclasses:
            family = family_of(base)
            named = {type_name(cls): cls for cls in family}
            if name not in named:
                raise CodecError(
                    lambda: f'{show(name)} is not a kind of {type_name(base)}.{did_you_mean(name[:60], named)}'
                )
            known = self.types.get(name)
            self._subclasses[base, name] = known if known in family else named[name]
        return self._subclasses[base, name]

    def is_subclass(self, base: type, name: object) -> bool:
        """Whether `subclass` would find one."""
        if not isinstance(name, str):
            return False
        return (base, name) in self._subclasses or name in map(type_name, family_of(base))

    def _make(self, hint: Any) -> Converter:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is types.NoneType:
            return self.converter(None)
        if hint in (Any, object, EMPTY) or isinstance(hint, typing.TypeVar):
            return AnyConverter(self)
        if isinstance(hint, typing.NewType):
            return self.converter(hint.__supertype__)
        if type(origin).__name__ == 'TypeAliasType':  # `type X = ...`, from Python 3.12
            if origin.__name__ == 'NDArray' and arguments:
                return ArrayConverter(arguments[0], self)
            return self.converter(origin.__value__)
        if origin in (typing.Annotated, typing.Final, typing.Required, typing.NotRequired):
            return self.converter(arguments[0])
        if origin is typing.Literal:
            return LiteralConverter(arguments, [self.converter(type(option)) for option in arguments])
        if origin in (typing.Union, types.UnionType):
            return self._union(arguments)
        if origin is tuple and arguments and arguments[-1] is not ...:
            return TupleConverter([self.converter(argument) for argument in arguments], self)
        if origin in _SEQUENCES:
            return SequenceConverter(_SEQUENCES[origin], self.converter(arguments[0] if arguments else Any), self)
        if origin in _MAPPINGS:
            key, item = (*arguments, Any, Any)[:2]
            return MappingConverter(_MAPPINGS[origin], self.converter(key), self.converter(item), self)
        if not isinstance(origin, type):
            raise CodecError(f"the annotation {hint!r} can't be stored or sent.")
        if is_array(origin):  # ndarray[shape, dtype[float32]]
            dtypes = typing.get_args(arguments[1]) if len(arguments) == 2 else ()
            return ArrayConverter(dtypes[0] if dtypes else None, self)
        return self._of_class(origin)

    def _of_class(self, cls: type) -> Converter:
        if issubclass(cls, enum.Enum):
            return (FlagConverter if issubclass(cls, enum.Flag) else EnumConverter)(cls, self)
        if cls in (bytes, bytearray):
            return BytesConverter(cls)
        for base, converter in TEXT_CONVERTERS.items():
            if issubclass(cls, base):
                return converter(cls, self)
        if is_vector(cls):
            try:
                return VectorConverter(cls, self.converter(part_type(cls)), self)
            except TypeError:
                raise CodecError(f"a {cls.__name__} is a view of a matrix, and can't be stored or sent.") from None
        if typing.is_typeddict(cls):
            return self.record(cls)
        return ClassConverter(cls, self)

    def _union(self, arguments: tuple[Any, ...]) -> Converter:
        members = [argument for argument in arguments if argument is not types.NoneType]
        if len(members) < len(arguments):
            return OrNone(self._union(tuple(members)), declared=True)
        if len(members) == 1:
            return self.converter(members[0])
        return UnionConverter([self.converter(member) for member in members], self)
