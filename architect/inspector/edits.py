"""`Edits`: every change that the inspector or the console makes to a game."""

import copy
from collections.abc import Callable, Mapping
from typing import Any

from ..base.codec import Codec
from ..base.codec.converter import at
from ..base.entity import SINGLETONS, Entity
from ..base.errors import ArchitectError, ComponentError, UsageError
from ..base.runner import Runner
from ..base.service import Service
from ..command import Commands, Sender
from ..component.fields import validate
from ..core.manager import SubsystemManager
from ..event.signal import EventSignal
from ..level import Templates
from .fields import conf_hint
from .json_values import from_json, from_text
from .lookup import class_named, find_field
from .requests import BadRequest, bind
from .switches import Switches

_NO_VALUE: Any = object()


@Service
class Edits:
    """The service that carries out the changes that the inspector and the console make. Each is plain JSON."""

    def __init__(self, manager: SubsystemManager, runner: Runner) -> None:
        self.applying = EventSignal('Emitted with an edit just before it is applied, even if it then fails.', runner)
        self.applied = EventSignal('Emitted after an edit that was not refused.', runner)
        self.no_rewind: str | None = None
        """If this is set, the inspector doesn't rewind the game, and shows it as the reason."""
        self.switches = Switches(manager, runner)
        self._manager, self._world, self._runner = manager, manager.world, runner
        self.ops: dict[str, Callable[..., Any]] = {
            'set': self._set,
            'add': self._add,
            'remove': self._remove,
            'spawn': self._spawn,
            'despawn': self._despawn,
            'switch': self.switches.switch,
            'set_conf': self._set_conf,
            'command': self._command,
        }

    def apply(self, edit: Mapping[str, Any]) -> Any:
        """Makes one change, such as `{'op': 'despawn', 'entity': 7}`. The ops are the edits of the protocol.

        It returns the new entity for `spawn`, the handler's result for `command`, and otherwise None. Raises
        `UsageError` during a tick or a frame, and an `ArchitectError` for an edit that is refused.
        """
        if self._manager.busy:
            raise UsageError("Can't apply an edit during a tick or a frame.\n  Use manager.between_ticks(...).")
        change = bind(self.ops, edit)
        with self._runner.entered():
            self.applying.emit(edit)
            may_have_changed = not _is_help(edit)
            try:
                return change()
            except ArchitectError:
                may_have_changed = False
                raise
            finally:
                if may_have_changed:
                    self.applied.emit()

    def _set(self, entity: int, component: str, field: str, value: Any = _NO_VALUE, text: str | None = None) -> None:
        target, info = find_field(self._world, entity, component, field)
        record = self._codec().record(info.cls)
        if field not in record.fields:
            raise ComponentError(f"{info.name}.{field} is transient, so it can't be edited.")
        new = at(field, record.fields[field].decode, _data(value, text))
        if field in info.validators:
            validate(info.name, field, info.validators[field], new)
        if field in info.relations or hasattr(target, '__post_init__'):
            # The constructor runs on a copy, so that a value which it refuses never reaches the game.
            values = {name: _unshared(getattr(target, name)) for name in record.fields if hasattr(target, name)}
            checked = Codec(exact=True).record(info.cls).build(values | {field: _unshared(new)})
        if field in info.relations:
            self._world.add(Entity(entity), checked)
        else:
            setattr(target, field, new)

    def _add(self, entity: int, component: str, values: dict[str, Any] | None = None) -> None:
        if entity == SINGLETONS:
            self._world.set_singleton(self._build(component, values))
        else:
            self._world.add(Entity(entity), self._build(component, values))

    def _remove(self, entity: int, component: str) -> None:
        if entity == SINGLETONS:
            raise ComponentError("A singleton can't be removed.\n  Add it again to reset its fields.")
        self._world.remove(Entity(entity), class_named(self._world, component))

    def _spawn(self, template: str | None = None, components: dict[str, Any] | None = None) -> Entity:
        built = [self._build(name, values) for name, values in (components or {}).items()]
        return self._world.spawn(*built) if template is None else self._manager.get(Templates).spawn(template, *built)

    def _despawn(self, entity: int) -> None:
        self._world.components_of(Entity(entity))  # raises if it is not alive
        self._world.despawn(Entity(entity))

    def _set_conf(self, key: str, value: Any = _NO_VALUE, text: str | None = None) -> None:
        conf = self._manager.conf
        conf.set(key, at(key, self._codec().converter(conf_hint(conf.get(key))).decode, _data(value, text)))

    def _command(self, line: str) -> Any:
        return self._manager.get(Commands).execute(line, Sender('console', ['*']))

    def _build(self, component: str, values: Any) -> Any:
        record = self._codec().record(class_named(self._world, component))
        return at(component, record.decode, from_json({} if values is None else values))

    def _codec(self) -> Codec:
        """A new one each time, because a codec keeps classes that a code reload replaces."""
        return Codec(self._world.components)


def _data(value: Any, text: str | None) -> Any:
    if (value is _NO_VALUE) == (text is None):
        raise BadRequest("An edit takes either 'value' or 'text'.")
    return from_json(value) if text is None else from_text(text)


def _unshared(value: Any) -> Any:
    return copy.copy(value) if isinstance(value, list | dict | set) else value


def _is_help(edit: Mapping[str, Any]) -> bool:
    return edit['op'] == 'command' and edit['line'].casefold().split()[:1] in ([], ['help'], ['/help'])
