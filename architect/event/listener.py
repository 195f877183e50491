"""`@EventListener`."""

from ..base.errors import DeclarationError, UsageError
from ..base.hints import EMPTY, without_none
from ..base.mark import Mark
from ..base.method import Method
from ..base.scope import Scope
from ..base.source import call_site
from ..base.spelling import checked_options
from .event import ChainedEvent, Event, EventKind, is_event_class
from .events import Events


class EventMark(Mark):
    """A mark whose method is called with events. `@Query` asks it for the kind of event."""

    def __init__(self, kind: EventKind | None) -> None:
        if not (kind is None or isinstance(kind, str) or is_event_class(kind)):
            name = type(self).__name__
            fix = f"To take the type from the parameter's annotation, write @{name}()."
            if isinstance(kind, int):
                fix = "In place of pygame's event types, use the classes in architect.host, such as KeyDown."
            elif isinstance(kind, type) and kind is not Event:
                fix = _inherit(kind)
            raise DeclarationError(
                f'@{name} ({call_site()}) takes a subclass of Event or a name, not {kind!r}.\n  {fix}'
            )
        self._kind = kind

    def kind(self, method: Method) -> EventKind:
        """Returns the event class or name that was passed to the decorator, or else the method's annotation."""
        parameters = [p for p in method.declared if p.name == 'event'] or method.declared[:1]
        hint = without_none(method.hint(parameters[0])) if parameters else EMPTY
        if not is_event_class(hint):
            if self._kind is None:
                fix = 'Annotate its parameter, as in "event: Hit", or pass the class to the decorator.'
                is_plain_class = isinstance(hint, type) and hint.__module__ not in ('builtins', 'inspect', 'typing')
                if is_plain_class and hint not in (Event, ChainedEvent) and not hasattr(hint, '__component__'):
                    fix = _inherit(hint)
                raise DeclarationError(f"{method} doesn't say which event it listens for.\n  {fix}")
            return self._kind
        if isinstance(self._kind, str) or (self._kind and not issubclass(self._kind, hint)):
            given = f'the named event {self._kind!r}' if isinstance(self._kind, str) else self._kind.__name__
            raise DeclarationError(
                f'{method} listens for {given}, but is annotated {hint.__name__}.\n'
                f'  To listen for {hint.__name__}, pass that class to the decorator.'
            )
        return self._kind or hint


class EventListener(EventMark):
    """Marks a method to be called with each event of a class or name.

    If no `kind` is given, the annotation of the method's parameter decides. The options are as for `EventChain.on`.
    """

    is_listener = True

    @checked_options
    def __init__(
        self,
        kind: EventKind | None = None,
        /,
        *,
        priority: float = 0,
        capture: bool = False,
        once: bool = False,
        entity: int | None = None,
    ) -> None:
        super().__init__(kind)
        self.priority, self.capture, self.once, self.entity = priority, capture, once, entity

    def bind(self, method: Method, scope: Scope) -> None:
        method.require_plain()
        try:
            chain = scope.get(Events).chain(self.kind(method))
            listener = chain.on(
                method.call, priority=self.priority, capture=self.capture, once=self.once, entity=self.entity
            )
        except UsageError as error:
            raise DeclarationError(f'{method}: {error}') from None
        method.attach(listener, 'event')


def _inherit(cls: type) -> str:
    return f'{cls.__name__} is not an event. Declare it as "class {cls.__name__}(Event):".'
