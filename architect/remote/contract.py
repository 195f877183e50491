"""`Contract`: the remote methods and events that one manager knows."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

from ..base.codec import Codec, CodecError
from ..base.errors import DeclarationError, UsageError
from ..base.mark import Mark, marks_of, members_of
from ..base.method import Method
from ..base.scope import Handle
from ..base.source import describe, label
from ..base.spelling import did_you_mean
from ..core.declarations import is_bound
from ..core.discovery.catalog import Catalog
from ..event.events import Events
from .handler import Handler
from .remote_events import RemoteEvents
from .signature import Signature, encode_unannotated

Target = str | Callable[..., Any]
"""A remote method: 'Class.method', or the method itself."""


class Reachable(Mark):
    """The mark of a method that another manager may call."""

    is_remote = True
    described: ClassVar[str]
    make_signature: Callable[..., Signature] = Signature


class Exposed(Reachable):
    described = '@Remote method'


class Contract:
    def __init__(self, catalog: Catalog, events: Events, mark: type[Reachable], supplied: type) -> None:
        """`mark` is the mark that exposes a method. `supplied` is the type of the parameter that gets the caller."""
        self._mark, self._supplied = mark, supplied
        self.codec = Codec(catalog, finite=True)
        self.schemas: list[Callable[[], Mapping[str, str]]] = [self.own_schema]
        """Each function returns signatures by name. The two sides must agree on every name that both have."""
        self.events = RemoteEvents(catalog, events, self.codec)
        self._catalog, self._event_bus = catalog, events
        self._handlers: dict[str, Handler] = {}
        self._signatures: dict[Any, Signature] = {}
        self._schema: dict[str, str] = {}
        self._schema_key: object = None
        self._changes = 0  # to the handlers

    def forget_classes(self) -> None:
        self._signatures.clear()
        self.codec.forget_classes()
        self.events = RemoteEvents(self._catalog, self._event_bus, self.codec)

    # Methods

    def expose(self, method: Method) -> Handle:
        if method.label in self._handlers:
            raise DeclarationError(f'Two remote methods are named {method.label}; one is {method}.')
        signature = self.signature_of(method.label, method.function, type(method.scope.owner))
        self._handlers[method.label] = Handler(method, signature)
        self._changes += 1

        def withdraw() -> None:
            del self._handlers[method.label]
            self._changes += 1

        return Handle(withdraw)

    def handler(self, name: str, side: str) -> Handler | None:
        """Returns the handler that a message to `side` may run. With `side='both'`, client methods are not served."""
        handler = self._handlers.get(name)
        owner = type(handler.method.scope.owner) if handler else None
        return handler if getattr(owner, '__subsystem__', 'both') in ('both', side) else None

    def signature_of(
        self, name: str, function: Callable[..., Any], owner: type | None = None, *, to_client: bool = False
    ) -> Signature:
        """`to_client` is the direction of a call. It tells a method's side if this manager doesn't know its class."""
        if (name, function) not in self._signatures or owner:  # a handler must never depend on an earlier guess
            owner = owner or next(filter(is_bound, self._catalog.all_named(name.partition('.')[0])), None)
            on_client = getattr(owner, '__subsystem__', None) == 'client' if owner else to_client
            mark = next((mark for mark in marks_of(function) if isinstance(mark, self._mark)), None)
            from_player = isinstance(mark, Exposed) and not on_client
            make = mark.make_signature if mark else Signature
            self._signatures[name, function] = make(name, function, self.codec, self._supplied, from_player)
        return self._signatures[name, function]

    def encode_call(
        self, target: Target, args: Sequence[Any], kwargs: Mapping[str, Any], *, to_client: bool = False
    ) -> tuple[str, list[Any], dict[str, Any], Signature | None]:
        """Returns the name and arguments to send, and the signature if this side has imported the method."""
        name, signature = self._find(target, to_client)
        try:
            if signature:
                return name, *signature.encode_arguments(args, kwargs), signature
            return name, encode_unannotated(args, self.codec), encode_unannotated(dict(kwargs), self.codec), None
        except CodecError as error:
            raise UsageError(f"Can't call {name}: {error}") from None

    def _find(self, target: Any, to_client: bool) -> tuple[str, Signature | None]:
        if isinstance(target, str):
            owner, _, attribute = target.partition('.')
            if not attribute:
                raise UsageError(f"A remote method is named as 'Class.method', not {target!r}.")
            if target in self._handlers:
                return target, self._handlers[target].signature
            if owner not in self._catalog:
                return target, None
            function = getattr(self._catalog[owner], attribute, None)
            if not self._is_exposed(function):
                raise UsageError(f'{target} is not a {self._mark.described}.{did_you_mean(target, self._declared())}')
            return target, self.signature_of(target, function)  # type: ignore[arg-type]
        function = inspect.unwrap(target) if callable(target) else None
        function = getattr(function, '__func__', function)
        if not self._is_exposed(function):
            raise UsageError(f'{describe(target)} is not a {self._mark.described}.')
        if hasattr(target, '__self__'):
            name = f'{type(target.__self__).__name__}.{function.__name__}'  # type: ignore[union-attr]
        else:
            name = self._name_of(function)
        return name, self.signature_of(name, function, to_client=to_client)  # type: ignore[arg-type]

    def hint(self, name: str) -> str:
        """Returns a "did you mean" from the methods that this side knows. Never send it to the other side."""
        return did_you_mean(name[:80], {*self._declared(), *(known for known, _ in self._signatures)} - {name})

    def _is_exposed(self, member: object) -> bool:
        return any(isinstance(mark, self._mark) for mark in marks_of(member))

    def _name_of(self, function: Any) -> str:
        """Returns a method's remote name. An inherited method takes the name of the subsystem that inherits it."""
        own = label(function)
        if (own, function) in self._signatures:
            return own
        names = [name for name, declared in self._declared().items() if declared is function]
        if len(names) > 1 and own not in names:
            raise UsageError(f'{own} could be any of {", ".join(names)}.\n  Give its name as text.')
        return own if own in names or not names else names[0]

    def _declared(self) -> dict[str, Callable[..., Any]]:
        """Returns the remote methods of every class that a manager would build, on either side."""
        found = {name: handler.method.function for name, handler in self._handlers.items()}
        for cls in self._catalog.bound():
            found |= {
                f'{cls.__name__}.{name}': each for name, each in members_of(cls).items() if self._is_exposed(each)
            }
        return found

    # The schema

    @property
    def revision(self) -> object:
        """A cheap value that changes when methods or events come or go, or the code reloads."""
        return self.events, self._changes, self.events.count()

    def methods(self) -> Iterator[tuple[str, str, Signature]]:
        """Yields each method's name, the side that runs it, and its signature. Raises `DeclarationError`."""
        for name, function in self._declared().items():
            handler, classes = self._handlers.get(name), self._catalog.all_named(name.partition('.')[0])
            owner = type(handler.method.scope.owner) if handler else next(filter(is_bound, classes), None)
            yield name, getattr(owner, '__subsystem__', 'both'), self.signature_of(name, function)

    def schema(self) -> dict[str, str]:
        """Each login needs it and it takes milliseconds, so it is kept until a class or a method comes or goes."""
        namesakes = sum(map(len, self._event_bus.classes_by_name.values())) - len(self._event_bus.classes_by_name)
        key = self.revision, len(self._catalog), len(self._catalog.scanned()), namesakes
        if key != self._schema_key:
            self._schema = {name: signature for schema in self.schemas for name, signature in schema().items()}
            self._schema_key = key
        return self._schema

    def own_schema(self) -> dict[str, str]:
        """Returns the signatures of the methods and events. Raises `DeclarationError` if one can't be sent."""
        methods = {f'method {name}': signature.text for name, _, signature in self.methods()}
        return methods | self.events.schema()
