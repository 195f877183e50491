"""The forms of classes: dataclasses, named tuples, typed dicts, and those that convert themselves."""

from __future__ import annotations

import dataclasses
import typing
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .. import hints
from ..errors import ValidationError
from ..spelling import did_you_mean
from .form import TAG, VALUE, CodecError, Form, at, is_blank, show

if TYPE_CHECKING:
    from .codec import Codec


def type_name(cls: type) -> str:
    """A class's name in data. Setting `__type_name__` in the class keeps old data readable after a rename."""
    return str(vars(cls).get('__type_name__', cls.__name__))


def is_record(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) or typing.is_typeddict(cls) or hasattr(cls, '_fields')


def family_of(base: type) -> list[type]:
    """A class, then its subclasses at every depth."""
    family = [base]
    for cls in family:
        family += type.__subclasses__(cls)
    return family


class Record(Form):
    """Exactly one class, as a mapping of its fields. Unknown keys are refused, and missing ones take defaults."""

    def __init__(self, cls: Any, codec: Codec) -> None:
        self.cls = cls
        self.expects = f'a mapping of the fields of {type_name(cls)}'
        self._codec = codec
        self._is_dict = typing.is_typeddict(cls)
        self._set_later: list[str] = []
        if dataclasses.is_dataclass(cls):
            specs = [spec for spec in dataclasses.fields(cls) if not spec.metadata.get('transient')]
            self._names = [spec.name for spec in specs]
            self._set_later = [spec.name for spec in specs if not spec.init]
            self.required = [s.name for s in specs if s.init and s.default is s.default_factory is dataclasses.MISSING]
        else:
            self._names = list(hints.annotations_of(cls) if self._is_dict else cls._fields)
            optional = cls.__optional_keys__ if self._is_dict else cls._field_defaults
            self.required = [name for name in self._names if name not in optional]
        self._restores = codec.exact and hasattr(cls, '__post_init__')
        self._construct = cls if codec.validate else vars(cls).get('__unvalidated__', cls)

    @cached_property
    def fields(self) -> dict[str, Form]:
        """The form of each stored field. Worked out on first use, as a class may refer to itself."""
        return {name: at(name, self._field_form, name) for name in self._names}

    def fits(self, value: object) -> bool:
        return isinstance(value, dict if self._is_dict else self.cls)

    def encode(self, value: Any) -> Any:
        if not self.fits(value):
            raise self.mismatch(value)
        data = {}
        for name, form in self.fields.items():
            if self._is_dict and name not in value and name not in self.required:
                continue
            item = value.get(name) if self._is_dict else getattr(value, name, _UNSET)
            if item is not _UNSET:
                data[name] = item if type(item) in form.natural else at(name, form.encode, item)
        return data

    def decode(self, data: Any) -> Any:
        if issubclass(self.cls, tuple) and isinstance(data, list | tuple) and len(data) <= len(self._names):
            data = dict(zip(self._names, data, strict=False))
        return self.build(self.decode_fields(data))

    def decode_fields(self, data: Any) -> dict[str, Any]:
        """The values of those fields that the data has."""
        if type(data) is not dict and not isinstance(data, Mapping):
            if is_blank(data):
                return {}
            raise self.mismatch(data)
        fields, values = self.fields, {}
        for key, item in data.items():
            form = fields.get(key)
            if form is None:
                advice = did_you_mean(str(key)[:60], fields)
                raise CodecError(f'{type_name(self.cls)} has no field {show(key)}.{advice}', key)
            values[str(key)] = item if type(item) in form.natural else at(key, form.decode, item)
        return values

    def build(self, values: dict[str, Any]) -> Any:
        """An instance from decoded values, through the class's own constructor and validators."""
        for name in self.required:
            if name not in values:
                raise CodecError(f'{type_name(self.cls)} needs a value for {name!r}.')
        later = {name: values[name] for name in self._set_later if name in values}
        try:
            made = self._construct(**({k: v for k, v in values.items() if k not in later} if later else values))
        except ValidationError as error:
            raise CodecError(str(error), *([error.field] if error.field in values else [])) from error
        except Exception as error:  # the data chose the values, so whatever they set off is the data's fault
            raise CodecError(f'{type_name(self.cls)} refuses these values: {error}') from error
        # A stored value has been through __post_init__ once already, and must come back as it was.
        for name, value in (values if self._restores else later).items():
            object.__setattr__(made, name, value)
        return made

    def parts(self) -> Iterable[Form]:
        return self.fields.values()

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        if self in within:
            return type_name(self.cls)
        fields = ', '.join(f'{name}: {form.signature((*within, self))}' for name, form in self.fields.items())
        return f'{type_name(self.cls)}({fields})'

    def _field_form(self, name: str) -> Form:
        try:
            return self._codec.field_form(hints.field_type(self.cls, name))
        except NameError as error:
            raise CodecError(f"its annotation can't be read: {error}.") from None


_UNSET = object()


class ClassForm(Form):
    """A class and its subclasses. An instance of a subclass is tagged with that class's name.

    A class converts itself with `to_data(self)` and the classmethod `from_data(cls, data)`, whose parameter's
    annotation says what the data is. On a dataclass, `from_data` alone adds a short way to write it in files.
    """

    def __init__(self, cls: Any, codec: Codec) -> None:
        self.cls = cls
        self.expects = f'a {type_name(cls)}'
        self._codec = codec
        self._converts = hasattr(cls, 'to_data')
        self._record = codec.record(cls) if is_record(cls) and not self._converts else None

    @cached_property
    def _data_form(self) -> Form:
        (parameter,) = hints.signature(self.cls.from_data).parameters.values()
        return self._codec.form(hints.resolve(parameter.annotation, hints.namespace(self.cls)))

    def fits(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def encode(self, value: Any) -> Any:
        if value.__class__ is self.cls:
            return self._encode_own(value)
        if not self.fits(value):
            raise self.mismatch(value)
        found = self._subclass(type_name(value.__class__))
        if (found.__module__, found.__qualname__) != (value.__class__.__module__, value.__class__.__qualname__):
            raise CodecError(f'two kinds of {type_name(self.cls)} are named {type_name(found)!r}. Rename one.')
        return self._codec.class_form(value.__class__).encode_tagged(value)

    def encode_tagged(self, value: Any) -> dict[str, Any]:
        data = self._encode_own(value)
        return {TAG: type_name(self.cls), **(data if self._record else {VALUE: data})}

    def decode(self, data: Any) -> Any:
        if self.fits(data):  # given from Python, as a setting or an override
            return self.decode(self.encode(data)) if self._record or self._converts else data
        if type(data) is dict and (key := self._tag_key(data)):
            form = self._codec.class_form(at(key, self._subclass, data[key]))
            rest = {name: item for name, item in data.items() if name != key}
            return form._decode_own(rest[VALUE] if rest.keys() == {VALUE} else rest)
        if isinstance(data, str) and data and not hasattr(self.cls, 'from_data') and self.cls.__subclasses__():
            return self._codec.class_form(self._subclass(data))._decode_own({})
        return self._decode_own(data)

    def parts(self) -> Iterable[Form]:
        if self._record:
            return [self._record]
        if self._converts and hasattr(self.cls, 'from_data'):
            return [self._data_form]
        if not any(is_record(cls) or hasattr(cls, 'to_data') for cls in family_of(self.cls)[1:]):
            raise self._unstorable()
        return ()

    def signature(self, within: tuple[Form, ...] = ()) -> str:
        if self._record:
            return self._record.signature(within)
        inner = self._data_form.signature((*within, self)) if self._converts and self not in within else ''
        return f'{type_name(self.cls)}({inner})'

    def _tag_key(self, data: dict[Any, Any]) -> str | None:
        """Files may write `type:` for `$type:`, where that is no field."""
        if TAG in data:
            return TAG
        free = not self._converts and not (self._record and 'type' in self._record.fields)
        return 'type' if 'type' in data and free and self.cls.__subclasses__() else None

    def _subclass(self, name: object) -> type:
        return self._codec.subclass(self.cls, name)

    def _encode_own(self, value: Any) -> Any:
        if self._record:
            return self._record.encode(value)
        if self._converts:
            return self._data_form.encode(value.to_data())
        raise self._unstorable()

    def _decode_own(self, data: Any) -> Any:
        if self._record and (isinstance(data, Mapping) or is_blank(data) or not hasattr(self.cls, 'from_data')):
            return self._record.decode(data)
        if not hasattr(self.cls, 'from_data'):
            raise self._unstorable()
        decoded = self._data_form.decode(data)
        try:
            return self.cls.from_data(decoded)
        except Exception as error:
            raise CodecError(f'{type_name(self.cls)} refuses {show(data)}: {error}') from error

    def _unstorable(self) -> CodecError:
        return CodecError(
            f"a {self.cls.__name__} can't be stored or sent.\n"
            '  Make it a dataclass, give it to_data and from_data, or mark the field transient=True.'
        )
