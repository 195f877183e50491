"""`Signature`: encodes, decodes and checks a remote method's arguments and result."""

from __future__ import annotations

import inspect
import typing
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from msgspec import msgpack

from ..base import hints
from ..base.codec import TOO_DEEP, Codec, CodecError, Converter
from ..base.codec.records import ClassConverter, is_record
from ..base.errors import DeclarationError
from ..base.source import where
from ..sched.future import Future

T = TypeVar('T')

PLAYER_ID_NAMES = ('playerId', 'player_id')
"""The names of a parameter that is probably meant to say who is calling."""


class Signature:
    """Checks values against a function's annotations. A parameter of the type `supplied` is never sent.

    `from_player` says that the function is a server's `@Remote` method, so its arguments can't be trusted.
    """

    def __init__(
        self, name: str, function: Callable[..., Any], codec: Codec, supplied: type, from_player: bool
    ) -> None:
        self.name, self._from_player = name, from_player
        self._codec = codec
        here = f'{name} ({where(function)})'
        whole = hints.signature(function)
        self._hints: dict[str, Any] = {}
        self.supplied: str | None = None
        """The parameter that takes the caller."""
        sent = []
        for parameter in list(whole.parameters.values())[1:]:
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise DeclarationError(f'{here} takes {parameter}. A remote method needs named parameters.')
            hint = self._resolve(parameter.annotation, function, here)
            if hints.without_none(hint) is supplied or (parameter.name == 'caller' and hint is hints.EMPTY):
                self.supplied = parameter.name
            elif hint is not hints.EMPTY or (hint := self._implied_hint(parameter.name, here)):
                self._hints[parameter.name] = hint
                sent.append(parameter)
        self._sent = inspect.Signature(sent)
        self._positional = [p.name for p in sent if p.kind is p.POSITIONAL_OR_KEYWORD]
        self._result = self._resolve(whole.return_annotation, function, here)
        returned = typing.get_origin(self._result) or self._result
        if Future in getattr(returned, '__mro__', ()):  # the reply carries the future's result
            self._result = (*typing.get_args(self._result), Any)[0]
        strict = StrictCodec(codec.types)
        try:
            described = [f'{name}: {strict.converter(hint).signature()}' for name, hint in self._hints.items()]
            self.text = f'({", ".join(described)}) -> {strict.converter(self._result).signature()}'
        except CodecError as error:
            raise DeclarationError(f'{here}: {error}') from None

    def supply(self, values: dict[str, Any], caller: Any) -> None:
        """Adds the arguments that come from the connection to those that were sent."""
        if self.supplied:
            values[self.supplied] = caller

    def describe(self, type_of: Callable[[Any], Any]) -> dict[str, Any]:
        """Returns the parameters and the result for the schema. `type_of` describes an annotation."""
        parameters = [
            {
                'name': name,
                'type': type_of(self._hints[name]),
                'required': parameter.default is parameter.empty,
                'keyword': name not in self._positional,
            }
            for name, parameter in self._sent.parameters.items()
        ]
        return {'parameters': parameters, 'result': type_of(self._result)}

    def claimed_id(self) -> str | None:
        """Returns the parameter in which a client says who it is, if the method has no better way to know."""
        if not self._from_player or self.supplied:
            return None
        return next((name for name in self._hints if name in PLAYER_ID_NAMES), None)

    def _implied_hint(self, parameter: str, here: str) -> Any:
        """Returns the type of a parameter that has no annotation, or None if that parameter is not sent."""
        if parameter in PLAYER_ID_NAMES and self._from_player and not self.supplied:
            raise DeclarationError(
                f'{here} takes {parameter!r} from the message, so any client could claim to be anyone.\n'
                '  Take "caller: Caller" instead, and use caller.id. The server fills it in from the connection.'
            )
        raise DeclarationError(
            f'{here} takes {parameter!r} with no type, so what is sent could not be checked.\n'
            '  Annotate it. Use Any to accept any plain data.'
        )

    def encode_arguments(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        values = _sendable(self._convert(self._codec.encode, args, kwargs))
        return [values.pop(name) for name in self._positional[: len(args)]], values

    def decode_arguments(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
        return self._convert(self._codec.decode, args, kwargs)

    def encode_result(self, value: Any) -> Any:
        try:
            return _sendable(self._codec.encode(value, self._result))
        except CodecError as error:
            error.add_note('This is the value that it returned. Change that, or its return annotation.')
            raise

    def decode_result(self, data: Any) -> Any:
        return self._codec.decode(data, self._result)

    def _convert(
        self, convert: Callable[[Any, Any], Any], args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> dict[str, Any]:
        if not kwargs and len(args) == len(self._positional) == len(self._hints):
            values = dict(zip(self._positional, args, strict=True))  # the usual case, at a tenth of bind's cost
        else:
            try:
                values = self._sent.bind(*args, **kwargs).arguments
            except TypeError as error:
                raise CodecError(f'{str(error)[:120]}.') from None
        for name, value in values.items():
            try:
                values[name] = convert(value, self._hints[name])
            except CodecError as error:
                raise error.inside(name) from None
        return values

    def _resolve(self, annotation: Any, function: Callable[..., Any], here: str) -> Any:
        try:
            return hints.resolve(annotation, ChainMap(hints.namespace(function), dict(self._codec.types)))
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise DeclarationError(f"{here} has an annotation that can't be read: {error}.") from None


class StrictCodec(Codec):
    """A codec for describing annotations. It rejects an unsendable class at once, while `Codec` waits for a value."""

    def converter(self, hint: Any) -> Converter:
        converter = super().converter(hint)
        if isinstance(converter, ClassConverter) and not _can_be_sent(converter.cls):
            raise CodecError(
                f"a {converter.cls.__name__} can't be sent.\n  Make it a dataclass, or give it to_data and from_data."
            )
        return converter


def _can_be_sent(cls: type) -> bool:
    converts = hasattr(cls, 'to_data') and hasattr(cls, 'from_data')
    return converts or is_record(cls) or any(map(_can_be_sent, type.__subclasses__(cls)))


def encode_unannotated(value: Any, codec: Codec) -> Any:
    """Encodes each value by its own type, for a method whose class this side hasn't imported."""
    try:
        return _sendable(_by_own_type(value, codec))
    except RecursionError:
        raise CodecError(TOO_DEEP) from None


def _by_own_type(value: Any, codec: Codec) -> Any:
    if type(value) in (list, tuple, set, frozenset):
        return [_by_own_type(item, codec) for item in value]
    if type(value) is dict and all(type(key) in (str, int) for key in value):
        pairs = [[codec.encode(key), _by_own_type(item, codec)] for key, item in value.items()]
        return pairs if any(type(key) is dict for key, _ in pairs) else dict(pairs)  # a huge int can't be a map key
    return codec.encode(value, Any if type(value).__module__ == 'numpy' else value.__class__)


def _sendable(data: T) -> T:
    """Rejects invalid Unicode now, because some messages are packed later, in a tick or on another thread."""
    try:
        msgpack.encode(data)
    except UnicodeEncodeError as error:
        raise CodecError(f'some text holds half of a surrogate pair: {error}.') from None
    return data
