"""The forms of annotations that leave the type open: unions, and Any."""

from __future__ import annotations

import enum
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from types import NoneType
from typing import TYPE_CHECKING, Any

from .containers import is_array, is_vector
from .form import TAG, VALUE, CodecError, Form, at, show
from .records import ClassForm, type_name
from .scalars import BoolForm, FloatForm, IntForm, NoneForm, Scalar, StrForm
from .text import Text

if TYPE_CHECKING:
    from .codec import Codec

# Text could be any of these, so the narrowest is tried first, and str, which takes all, last.
_NARROWNESS: tuple[type[Form], ...] = (NoneForm, BoolForm, IntForm, FloatForm, Form)


class OrNone(Form):
    """`T | None`, which is always plain: no other form writes null."""

    def __init__(self, form: Form, *, declared: bool) -> None:
        self._form, self._declared = form, declared
        self.expects, self.natural = form.expects, form.natural | {NoneType}

    def fits(self, value: object) -> bool:
        return value is None or self._form.fits(value)

    def encode(self, value: Any) -> Any:
        return None if value is None else self._form.encode(value)

    def decode(self, data: Any) -> Any:
        return None if data is None or (type(data) is Text and data.is_null) else self._form.decode(data)

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        return super().encode_all(values) if NoneType in map(type, values) else self._form.encode_all(values)

    def decode_all(self, data: Sequence[Any]) -> Sequence[Any]:
        plain = {NoneType, Text}.isdisjoint(map(type, data))
        return self._form.decode_all(data) if plain else super().decode_all(data)

    def parts(self) -> Iterable[Form]:
        return [self._form]

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return self._form.signature(within) + (' | None' if self._declared else '')


class UnionForm(Form):
    """Numbers, text and bools are written plainly. Any other member is tagged."""

    def __init__(self, members: dict[str, Form]) -> None:
        self._members = dict(sorted(members.items(), key=lambda member: _narrowness(member[1])))
        self.expects = ' or '.join(form.expects for form in members.values())

    def fits(self, value: object) -> bool:
        return any(form.fits(value) for form in self._members.values())

    def encode(self, value: Any) -> Any:
        # An enum may also be a str or an int, so the other members are asked before the scalars.
        for name, form in sorted(self._members.items(), key=lambda member: isinstance(member[1], Scalar)):
            if form.fits(value):
                data = form.encode(value)
                if isinstance(form, Scalar) or (type(data) is dict and TAG in data and isinstance(form, ClassForm)):
                    return data
                return form.encode_tagged(value) if isinstance(form, ClassForm) else {TAG: name, VALUE: data}
        raise self.mismatch(value)

    def decode(self, data: Any) -> Any:
        forms = list(self._members.values())
        if type(data) is dict and isinstance(tag := data.get(TAG), str) and tag in self._members:
            form = self._members[tag]
            if not isinstance(form, ClassForm | Scalar) and data.keys() == {TAG, VALUE}:
                return at(VALUE, form.decode, data[VALUE])
            forms = [form]
        elif type(data) is not Text:
            forms = [form for form in forms if form.fits(data)][:1] or forms
        errors = []
        for form in forms:
            try:
                return form.decode(data)
            except CodecError as error:
                errors.append(error)
        deepest = max(errors, key=lambda error: len(error.path))  # the member that the data most resembles
        raise deepest if deepest.path or len(errors) == 1 else self.mismatch(data)

    def parts(self) -> Iterable[Form]:
        return self._members.values()

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return ' | '.join(form.signature(within) for form in self._members.values())


def _narrowness(form: Form) -> int:
    if isinstance(form, StrForm):
        return len(_NARROWNESS)
    return next(rank for rank, kind in enumerate(_NARROWNESS) if isinstance(form, kind))


_TAGGED: dict[str, Any] = {
    'tuple': tuple[Any, ...],
    'set': set[Any],
    'frozenset': frozenset[Any],
    'deque': deque[Any],
    'dict': dict[Any, Any],
}


class AnyForm(Form):
    """Plain data stands for itself. Other collections, vectors and the codec's known classes are tagged."""

    expects = 'plain data'

    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self.natural = frozenset({NoneType, bool, str, bytes}) | codec.form(float).natural

    def fits(self, value: object) -> bool:
        return True

    def encode(self, value: Any) -> Any:
        cls, form = value.__class__, self._codec.form
        if cls in self.natural:
            return value
        if cls is list:
            return list(self.encode_all(value))
        if cls is dict and TAG not in value and all(type(key) is str for key in value):
            return form(dict[str, Any]).encode(value)
        if not isinstance(value, enum.Enum):
            for plain, kind in ((int, Integral), (float, Real), (str, str)):
                if isinstance(value, kind):
                    return form(plain).encode(value)
            if form(bool).fits(value):
                return bool(value)
        name = type_name(cls)
        hint = self._hint(name)
        if hint is None or getattr(hint, '__origin__', hint) is not cls:
            raise CodecError(
                f"{show(value)} can't be stored or sent where no annotation names its class.\n"
                '  Annotate the field with a class that can be, or mark it transient=True.'
            )
        return {TAG: name, VALUE: form(hint).encode(value)}

    def decode(self, data: Any) -> Any:
        cls = type(data)
        if cls in self.natural or cls is int:
            return data
        if cls is Text:
            return self.decode(data.guess())
        if cls is float:
            return self._codec.form(float).decode(data)
        if cls is list:
            return list(self.decode_all(data))
        if cls is not dict:  # given from Python
            return self.decode(self.encode(data))
        if TAG not in data:
            return self._codec.form(dict[Any, Any]).decode(data)
        if data[TAG] == 'int':
            return self._codec.form(int).decode(data)
        hint = self._hint(data[TAG]) if isinstance(data[TAG], str) else None
        if hint is None or data.keys() != {TAG, VALUE}:
            raise CodecError(f'{show(data[TAG])} is no known type, or has no {VALUE}.', TAG)
        return at(VALUE, self._codec.form(hint).decode, data[VALUE])

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        return 'Any'

    def _hint(self, name: str) -> Any:
        for module, belongs in (('pyglm.glm', is_vector), ('numpy', is_array)):
            found = vars(sys.modules[module]).get(name) if module in sys.modules else None
            if isinstance(found, type) and belongs(found):
                return found
        return _TAGGED.get(name) or self._codec.types.get(name)
