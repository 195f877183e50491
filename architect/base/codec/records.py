"""The converters for classes: dataclasses, named tuples, typed dicts, and those that convert themselves."""

from __future__ import annotations

import dataclasses
import inspect
import typing
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .. import hints
from ..errors import ValidationError
from ..source import type_name
from ..spelling import did_you_mean
from .converter import TAG, VALUE, CodecError, Converter, KeyOf, at, each, is_blank, is_tagged, show
from .numbers import Float32Converter

if TYPE_CHECKING:
    from .codec import Codec


def is_record(cls: type) -> bool:
    return dataclasses.is_dataclass(cls) or typing.is_typeddict(cls) or hasattr(cls, '_fields')


def family_of(base: type) -> list[type]:
    """A class, then its subclasses at every depth."""
    family = [base]
    for cls in family:
        family += type.__subclasses__(cls)
    return family


class Record(Converter):
    """Exactly one class, as a mapping of its fields. Unknown keys are refused, and missing ones take defaults."""

    def __init__(self, cls: Any, codec: Codec) -> None:
        self.cls = cls
        self.expects = f'a mapping of the fields of {type_name(cls)}'
        self._codec = codec
        self._is_dict = typing.is_typeddict(cls)
        self._is_tuple = issubclass(cls, tuple)
        self._specs = {spec.name: spec for spec in dataclasses.fields(cls)} if dataclasses.is_dataclass(cls) else {}
        self._set_later: list[str] = []
        if dataclasses.is_dataclass(cls):
            specs = [spec for spec in self._specs.values() if not spec.metadata.get('transient')]
            self._names = [spec.name for spec in specs]
            self._set_later = [spec.name for spec in specs if not spec.init]
            self.required = [s.name for s in specs if s.init and s.default is s.default_factory is dataclasses.MISSING]
        else:
            self._names = list(hints.annotations_of(cls) if self._is_dict else cls._fields)
            optional = cls.__optional_keys__ if self._is_dict else cls._field_defaults
            self.required = [name for name in self._names if name not in optional]
        self._required_keys = frozenset(self.required)
        self._construct = dict if self._is_dict else cls if codec.validate else vars(cls).get('__unvalidated__', cls)
        self._needs_proof = self._restores = False
        if codec.exact and hasattr(cls, '__dataclass_fields__'):
            init = self.cls.__init__
            self._restores = hasattr(cls, '__post_init__') or not _is_generated(inspect.unwrap(init))
            self._needs_proof = self._restores or not _is_generated(init)  # validators wrap it
            if not _takes(init, [name for name in self._names if name not in self._set_later]):
                self._construct = self._assemble
        elif codec.exact and self._is_tuple and hasattr(cls, '_make') and '_fields' not in vars(cls):
            self._construct = self._assemble  # a subclass's __new__ has seen the values once already

    @cached_property
    def fields(self) -> dict[str, Converter]:
        """The converter for each stored field. Worked out on first use, as a class may refer to itself."""
        return {name: at(name, self._field_converter, name) for name in self._names}

    def fits(self, value: object) -> bool:
        return isinstance(value, dict if self._is_dict else self.cls)

    def encode(self, value: Any) -> Any:
        if type(value) is not self.cls and not self.fits(value):
            raise self.mismatch(value)
        if self._is_dict:
            return self._encode_dict(value)
        if self._needs_proof:
            self._codec.unproven += 1
        data = {}
        for name, converter in self.fields.items():
            item = getattr(value, name, _UNSET)
            if type(item) in converter.natural:
                data[name] = item
            elif item is not _UNSET:
                try:
                    data[name] = converter.encode_other(item)
                except CodecError as error:
                    raise error.inside(name) from error.__cause__
            elif name in self.required:
                raise CodecError(f'{type_name(self.cls)} needs a value for {name!r}.')
        return data

    def has_keys_of(self, data: dict[Any, Any]) -> bool:
        """Whether each key is a field, and no required field is missing."""
        return self._required_keys <= data.keys() <= self.fields.keys()

    def may_read(self, data: Any) -> bool:
        if type(data) is dict:
            return self.has_keys_of(data)
        return is_blank(data) or (self._is_tuple and isinstance(data, list | tuple))

    def decode(self, data: Any, anew: bool = False) -> Any:
        if self._codec.memo and data and not anew:
            return self._codec.memo.decode(self.decode, data)
        if self._is_tuple and isinstance(data, list | tuple) and len(data) <= len(self._names):
            data = dict(zip(self._names, data, strict=False))
        elif self._is_dict and self._codec.lossless and is_tagged(data, 'dict'):
            return self._decode_pairs(data[VALUE])
        return self.build(self.decode_fields(data))

    def decode_fields(self, data: Any) -> dict[str, Any]:
        """The values of those fields that the data has."""
        if type(data) is not dict and not isinstance(data, Mapping):
            if is_blank(data):
                return {}
            raise self.mismatch(data)
        fields, values = self.fields, {}
        for key, item in data.items():
            converter = fields.get(key)
            if converter is None:
                raise self._unknown(key)
            try:
                values[str(key)] = item if type(item) in converter.ready else converter.decode(item)
            except CodecError as error:
                raise error.inside(key) from error.__cause__
        return values

    def build(self, values: dict[str, Any]) -> Any:
        """An instance from decoded values, through the class's own constructor and validators."""
        for name in self.required:
            if name not in values:
                raise CodecError(f'{type_name(self.cls)} needs a value for {name!r}.')
        later = self._set_later and {name: values[name] for name in self._set_later if name in values}
        try:
            made = self._construct(**({k: v for k, v in values.items() if k not in later} if later else values))
        except RecursionError:
            raise
        except Exception as error:  # the data chose the values, so whatever they set off is the data's fault
            if self._codec.validate or not self._restores:
                raise self._refusal(error, values) from error
            made = self._assemble(**values)  # a copy of live state must arrive, whatever __post_init__ thinks of it
        # A stored value has been through __post_init__ once already, and must come back as it was.
        if later or self._restores:
            for name in values if self._restores else later:
                object.__setattr__(made, name, values[name])
        return made

    def parts(self) -> Iterable[Converter]:
        return self.fields.values()

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        if self in within:
            return type_name(self.cls)
        converters = dict(self.fields)
        for name, spec in self._specs.items():  # a field whose type was widened must still match a released peer's
            if hint := spec.metadata.get('released_as'):
                converters[name] = self._codec.converter(hint)
        fields = ', '.join(f'{name}: {converter.signature((*within, self))}' for name, converter in converters.items())
        return f'{type_name(self.cls)}({fields})'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'class', 'name': key_of(self.cls)}

    def _field_converter(self, name: str) -> Converter:
        dtype = self._specs[name].metadata.get('dtype') if self._specs else None
        if str(getattr(dtype, '__name__', dtype)) == 'float32' and not self._codec.exact:
            return Float32Converter(self._codec)
        try:
            return self._codec.field_converter(hints.field_type(self.cls, name))
        except NameError as error:
            raise CodecError(f"its annotation can't be read: {error}.") from None

    def _encode_dict(self, value: dict[Any, Any]) -> Any:
        """Nothing holds a typed dict to its keys. A save keeps one that has others, or lacks some, as pairs."""
        fields, codec = self.fields, self._codec
        if codec.lossless and not self.has_keys_of(value):
            plain = codec.converter(Any)
            pairs = [[plain.encode(key), at(key, fields.get(key, plain).encode, item)] for key, item in value.items()]
            return codec.extended({TAG: 'dict', VALUE: pairs})
        data = {}
        for name in dict.fromkeys([*filter(fields.__contains__, value), *self.required]):  # in the value's order
            data[name] = at(name, fields[name].encode, value.get(name))
        return data

    def _decode_pairs(self, pairs: Any) -> dict[Any, Any]:
        plain = self._codec.converter(Any)
        keyed = ((plain.decode(key), item) for key, item in pairs)
        return {key: at(key, self.fields.get(key, plain).decode, item) for key, item in keyed}

    def _assemble(self, /, **values: Any) -> Any:
        """An instance with these values and the defaults of the rest. No constructor runs."""
        if self._is_tuple:
            return self.cls._make(map({**self.cls._field_defaults, **values}.get, self._names))
        made = object.__new__(self.cls)
        for name, spec in self._specs.items():
            if name in values or spec.default is not dataclasses.MISSING:
                object.__setattr__(made, name, values.get(name, spec.default))
            elif spec.default_factory is not dataclasses.MISSING:
                object.__setattr__(made, name, spec.default_factory())
        return made

    def _unknown(self, key: object) -> CodecError:
        def problem() -> str:
            return f'{type_name(self.cls)} has no field {show(key)}.{did_you_mean(str(key)[:60], self.fields)}'

        return CodecError(problem, key)

    def _refusal(self, error: Exception, values: dict[str, Any]) -> CodecError:
        if isinstance(error, ValidationError):
            return CodecError(str(error), *([error.field] if error.field in values else []))
        return CodecError(f'{type_name(self.cls)} refuses these values: {error}')


def _is_generated(function: Any) -> bool:
    """Whether `dataclasses` wrote this constructor, which then only sets the fields."""
    return hasattr(function, '__code__') and function.__code__.co_qualname.startswith('__create_fn__')


def _takes(init: Any, names: list[str]) -> bool:
    """Whether the constructor can be called with just these fields. An InitVar, or an own __init__, may prevent it."""
    code = getattr(init, '__code__', None)
    if code and list(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount]) == names:
        return True  # the usual case, without the cost of a signature
    try:
        hints.signature(init).bind(None, **dict.fromkeys(names))
    except TypeError:
        return False
    return True


_UNSET = object()


class ClassConverter(Converter):
    """A class and its subclasses. An instance of a subclass is tagged with that class's name.

    A class converts itself with `to_data(self)` and the classmethod `from_data(cls, data)`, whose parameter's
    annotation says what the data is. On a dataclass, `from_data` alone adds a short way to write it in files.
    """

    def __init__(self, cls: Any, codec: Codec) -> None:
        self.cls = cls
        self.expects = f'a {type_name(cls)}'
        self._codec = codec
        self._converts = hasattr(cls, 'to_data')
        self._has_from_data = hasattr(cls, 'from_data')
        self._record = codec.record(cls) if is_record(cls) and not self._converts else None

    @cached_property
    def _data_converter(self) -> Converter:
        (parameter,) = hints.signature(self.cls.from_data).parameters.values()
        return self._codec.converter(hints.resolve(parameter.annotation, hints.namespace(self.cls)))

    def fits(self, value: object) -> bool:
        return isinstance(value, self.cls)

    def may_read(self, data: Any) -> bool:
        if self._record and type(data) is dict and TAG not in data and 'type' not in data:
            return self._record.has_keys_of(data)
        if not self._record or (self._has_from_data and type(data) is not dict):
            return True
        return (
            self._record.may_read(data) or isinstance(data, str) or (type(data) is dict and bool(self._tag_key(data)))
        )

    def encode(self, value: Any) -> Any:
        if value.__class__ is self.cls:
            if self._record:
                return self._record.encode(value)
            data = self._encode_untagged(value)
            is_ambiguous = data is None or (type(data) is dict and TAG in data)  # with no value, or with a subclass
            return self.tagged(data) if is_ambiguous else data
        if not self.fits(value):
            raise self.mismatch(value)
        found = self._subclass(type_name(value.__class__))
        if (found.__module__, found.__qualname__) != (value.__class__.__module__, value.__class__.__qualname__):
            raise CodecError(f'two kinds of {type_name(self.cls)} are named {type_name(found)!r}. Rename one.')
        return self._codec.class_converter(value.__class__).encode_tagged(value)

    def encode_all(self, values: Sequence[Any]) -> Sequence[Any]:
        if self._record and {self.cls}.issuperset(map(type, values)):
            return each(self._record.encode, values)
        return each(self.encode, values)

    def encode_tagged(self, value: Any) -> dict[str, Any]:
        return self.tagged(self._encode_untagged(value))

    def tagged(self, data: Any) -> dict[str, Any]:
        """The data of exactly this class, with its name."""
        return {TAG: type_name(self.cls), **(data if self._record else {VALUE: data})}

    def decode(self, data: Any, anew: bool = False) -> Any:
        if type(data) is dict and self._record and TAG not in data and 'type' not in data:
            return self._record.decode(data)
        if self._codec.memo and isinstance(data, list | dict) and data and not anew:
            return self._codec.memo.decode(self.decode, data)
        if self.fits(data):  # given from Python, as a setting or an override
            return self.decode(self.encode(data)) if self._record or self._converts else data
        if type(data) is dict and (key := self._tag_key(data)):
            converter = self._codec.class_converter(at(key, self._subclass, data[key]))
            rest = dict(data)
            del rest[key]
            return converter.decode_untagged(rest[VALUE] if len(rest) == 1 and VALUE in rest else rest)
        if isinstance(data, str) and data and not self._has_from_data and self.cls.__subclasses__():
            return self._codec.class_converter(self._subclass(data)).decode_untagged({})
        return self.decode_untagged(data)

    def parts(self) -> Iterable[Converter]:
        if self._record:
            return [self._record]
        if self._converts and self._has_from_data:
            return [self._data_converter]
        if not any(is_record(cls) or hasattr(cls, 'to_data') for cls in family_of(self.cls)[1:]):
            raise self._unstorable()
        return ()

    def signature(self, within: tuple[Converter, ...] = ()) -> str:
        if self._record:
            return self._record.signature(within)
        inner = self._data_converter.signature((*within, self)) if self._converts and self not in within else ''
        return f'{type_name(self.cls)}({inner})'

    def describe(self, key_of: KeyOf) -> dict[str, Any]:
        return {'kind': 'class', 'name': key_of(self.cls)}

    def _tag_key(self, data: dict[Any, Any]) -> str | None:
        """Files may write `type:` for `$type:`, where that is no field."""
        if TAG in data:  # in older saves, the tag may belong to what to_data returned
            is_own = self._converts and self._codec.exact and not self._codec.is_subclass(self.cls, data[TAG])
            return None if is_own else TAG
        free = not self._converts and not (self._record and 'type' in self._record.fields)
        return 'type' if 'type' in data and free and self.cls.__subclasses__() else None

    def _subclass(self, name: object) -> type:
        return self._codec.subclass(self.cls, name)

    def _encode_untagged(self, value: Any) -> Any:
        if self._record:
            return self._record.encode(value)
        if self._converts and self._has_from_data:
            self._codec.unproven += 1
            return self._data_converter.encode(value.to_data())
        raise self._unstorable()

    def decode_untagged(self, data: Any) -> Any:
        if self._record and (not self._has_from_data or isinstance(data, Mapping) or is_blank(data)):
            return self._record.decode(data)
        if not self._has_from_data:
            raise self._unstorable()
        decoded = self._data_converter.decode(data)
        try:
            return self.cls.from_data(decoded)
        except Exception as error:
            raise CodecError(lambda why=error: f'{type_name(self.cls)} refuses {show(data)}: {why}') from error  # type: ignore[misc]

    def _unstorable(self) -> CodecError:
        return CodecError(
            f"a {self.cls.__name__} can't be stored or sent.\n"
            '  Make it a dataclass, give it to_data and from_data, or mark the field transient=True.'
        )
