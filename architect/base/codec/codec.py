"""`Codec`: from an annotation to its form."""

from __future__ import annotations

import collections
import collections.abc
import datetime
import decimal
import enum
import pathlib
import types
import typing
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from ..entity import Entity
from ..hints import EMPTY
from ..spelling import did_you_mean
from .choices import AnyForm, OrNone, UnionForm
from .containers import ArrayForm, MappingForm, SequenceForm, TupleForm, VectorForm, is_array, is_vector, part_type
from .form import CodecError, Form, show
from .records import ClassForm, Record, family_of, type_name
from .scalars import (
    AsTextForm,
    BoolForm,
    BytesForm,
    EntityForm,
    EnumForm,
    FloatForm,
    IntForm,
    LiteralForm,
    NoneForm,
    StrForm,
)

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
_AS_TEXT = (pathlib.PurePath, datetime.date, datetime.time, datetime.timedelta, uuid.UUID, decimal.Decimal)
_TOO_DEEP = 'it is nested too deeply, or contains itself.'


class Codec:
    """Writes and reads values by their annotations.

    `types` are the classes that a tag may name where the annotation is Any, and that win where two subclasses share
    a name. `remap` is applied to each `Entity`. With `finite`, NaN and infinity are refused. With `exact`, for state
    that must come back as it was, a number keeps its own type, any field may be None, and `__post_init__` changes no
    field; without it, for input, each value must be what its annotation says. Without `validate`, for a copy of
    live state, components' validators don't run.
    """

    def __init__(
        self,
        types: Mapping[str, type] | None = None,
        *,
        exact: bool = False,
        finite: bool = False,
        validate: bool = True,
        remap: Callable[[int], int] | None = None,
    ) -> None:
        self.types = {} if types is None else types
        self.exact, self.validate = exact, validate
        self._records: dict[type, Record] = {}
        self._subclasses: dict[tuple[type, str], type] = {}
        self._forms: dict[Any, Form] = {
            None: NoneForm(),
            bool: BoolForm(),
            int: IntForm(exact=exact),
            float: FloatForm(exact=exact, finite=finite),
            str: StrForm(),
            Entity: EntityForm(remap),
        }

    def encode(self, value: Any, hint: Any = Any) -> Any:
        """Plain data that shares nothing mutable with `value`. Raises CodecError."""
        try:
            return self.form(hint).encode(value)
        except RecursionError:
            raise CodecError(_TOO_DEEP) from None

    def decode(self, data: Any, hint: Any = Any) -> Any:
        """A value that shares nothing mutable with `data`. Raises CodecError, whatever the data."""
        try:
            return self.form(hint).decode(data)
        except RecursionError:
            raise CodecError(_TOO_DEEP) from None

    def form(self, hint: Any) -> Form:
        if hint not in self._forms:
            self._forms[hint] = self._make(hint)
        return self._forms[hint]

    def field_form(self, hint: Any) -> Form:
        form = self.form(hint)
        return OrNone(form, declared=False) if self.exact and types.NoneType not in form.natural else form

    def record(self, cls: type) -> Record:
        """The form of exactly this dataclass, field by field."""
        if cls not in self._records:
            self._records[cls] = Record(cls, self)
        return self._records[cls]

    def class_form(self, cls: type) -> ClassForm:
        form = self.form(cls)
        if not isinstance(form, ClassForm):
            raise CodecError(f"a {cls.__name__} can't stand for its base class.")
        return form

    def subclass(self, base: type, name: object) -> type:
        """The class of that name among `base` and its subclasses. Of several: the known one, else the newest."""
        if not isinstance(name, str):
            raise CodecError(f'expected the name of a kind of {type_name(base)}, not {show(name)}.')
        if (base, name) not in self._subclasses:
            family = family_of(base)
            named = {type_name(cls): cls for cls in family}
            if name not in named:
                raise CodecError(f'{show(name)} is no kind of {type_name(base)}.{did_you_mean(name[:60], named)}')
            known = self.types.get(name)
            self._subclasses[base, name] = known if known in family else named[name]
        return self._subclasses[base, name]

    def _make(self, hint: Any) -> Form:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if hint is types.NoneType:
            return self.form(None)
        if hint in (Any, object, EMPTY) or isinstance(hint, typing.TypeVar):
            return AnyForm(self)
        if isinstance(hint, typing.NewType):
            return self.form(hint.__supertype__)
        if type(origin).__name__ == 'TypeAliasType':  # `type X = ...`, from Python 3.12
            return self.form(origin.__value__)
        if origin in (typing.Annotated, typing.Final, typing.Required, typing.NotRequired):
            return self.form(arguments[0])
        if origin is typing.Literal:
            return LiteralForm(arguments, [self.form(type(option)) for option in arguments])
        if origin in (typing.Union, types.UnionType):
            return self._union(arguments)
        if origin is tuple and arguments and arguments[-1] is not ...:
            return TupleForm([self.form(argument) for argument in arguments])
        if origin in _SEQUENCES:
            return SequenceForm(_SEQUENCES[origin], self.form(arguments[0] if arguments else Any))
        if origin in _MAPPINGS:
            key, item = (*arguments, Any, Any)[:2]
            return MappingForm(_MAPPINGS[origin], self.form(key), self.form(item))
        if not isinstance(origin, type):
            raise CodecError(f"the annotation {hint!r} can't be stored or sent.")
        return self._of_class(origin)

    def _of_class(self, cls: type) -> Form:
        if issubclass(cls, enum.Enum):
            return EnumForm(cls)
        if cls in (bytes, bytearray):
            return BytesForm(cls)
        if issubclass(cls, _AS_TEXT):
            return AsTextForm(cls)
        if is_vector(cls):
            return VectorForm(cls, self.form(part_type(cls)))
        if is_array(cls):
            return ArrayForm(self.form(list[Any]))
        if typing.is_typeddict(cls):
            return self.record(cls)
        return ClassForm(cls, self)

    def _union(self, arguments: tuple[Any, ...]) -> Form:
        members = [argument for argument in arguments if argument is not types.NoneType]
        if len(members) < len(arguments):
            return OrNone(self._union(tuple(members)), declared=True)
        if len(members) == 1:
            return self.form(members[0])
        forms = [self.form(member) for member in members]
        return UnionForm({type_name(f.cls) if isinstance(f, ClassForm) else f.signature(): f for f in forms})
