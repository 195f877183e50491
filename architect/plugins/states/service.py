"""The plugin, its components, and `States`, which makes the transitions."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from ... import (
    Component,
    EventSignal,
    OnAdd,
    Plugin,
    PluginBase,
    Sched,
    Service,
    Slot,
    SubsystemManager,
    UsageError,
    did_you_mean,
)
from ...base.internal import internal
from ...persistent import OnCheckpointRestored

log = logging.getLogger('architect')

_MOST_TRANSITIONS = 100  # in one tick


@Plugin('states', version='1.0.0')
class StatesPlugin(PluginBase):
    """Game states, with the tasks, entities and screens that belong to each."""

    @dataclass
    class Settings:
        """What `PLUGIN_SETTINGS['states']` may hold."""

        names: tuple[str, ...] = ('title', 'playing', 'playing.paused', 'playing.over')
        """The states. The game starts in the first."""
        paused: tuple[str, ...] | None = None
        """The states in which game time stands still. The default is those whose last part is 'paused'."""

        def __post_init__(self) -> None:
            if not self.names or not all(part for name in self.names for part in name.split('.')):
                raise ValueError("names must list the states, such as ['title', 'playing', 'playing.paused'].")
            known = _with_parents(self.names)
            for name in self.paused or ():
                if name not in known:
                    raise ValueError(f'paused has {name!r}, which is not in names.{did_you_mean(name, known)}')

    def on_attach(self, manager: SubsystemManager) -> None:
        """Builds `States`, so that it runs even if nothing asks for it."""
        manager.get(States)

    def on_ready(self, manager: SubsystemManager) -> None:
        """Enters the first state. A reload doesn't, because the players would hear its hooks in mid-game."""
        if not manager.time.all_ticks:
            manager.get(States).update()


@Component(singleton=True, replicate=True)
class GameState:
    """The singleton that holds the state, so that it is saved and replicated. Use it through `States`."""

    name: str = ''
    """It is empty until the first state is entered."""
    next: str | None = None
    restart: bool = False


@Component
class StateScoped:
    """A component that despawns its entity when the game leaves this state."""

    state: str


@Service
class States:
    """The service that tells which state the game is in, and changes it."""

    def __init__(self, manager: SubsystemManager, settings: StatesPlugin.Settings) -> None:
        self._manager, self._world = manager, manager.world
        self._first, self._names = settings.names[0], _with_parents(settings.names)
        default = [name for name in self._names if name.rpartition('.')[2] == 'paused']
        self._pausing = frozenset(default if settings.paused is None else settings.paused)
        self._active: list[str] = []  # the current state's parents, and then itself
        self._hooks: dict[tuple[str, str], EventSignal] = defaultdict(EventSignal)
        manager.CLEARED.on(lambda _: self._show([]))

    @property
    def current(self) -> str:
        """The state, such as 'playing.paused'. It is empty during the boot."""
        return self._active[-1] if self._active else ''

    def __contains__(self, name: str) -> bool:
        """Whether the game is in that state, or in one within it. Raises `UsageError` if there is no such state."""
        return self.checked(name) in self._active

    def set(self, name: str, *, restart: bool = False) -> None:
        """Changes the state at the end of the tick, or of the next one if none is running. The last call counts.

        If the game is already in that state, it stays there, unless `restart` makes it leave and enter again. Raises
        `UsageError` if there is no such state.
        """
        state = self._world.singleton(GameState)
        state.next, state.restart = self.checked(name), restart

    def on_load(self) -> None:
        """Takes the saved state. The save has what its hooks made, so only those that ask for it run."""
        self._adopt()
        for name in self._active:
            self.hooks('load', name).emit()

    @internal
    def checked(self, name: str) -> str:
        if name not in self._names:
            suggestion = did_you_mean(str(name), self._names) or "\n  Add it to PLUGIN_SETTINGS['states']['names']."
            raise UsageError(f'There is no state {name!r}. The states are {", ".join(self._names)}.{suggestion}')
        return str(name)

    @internal
    def hooks(self, when: Literal['enter', 'exit', 'load', 'change'], name: str = '') -> EventSignal:
        return self._hooks[when, name]

    @Sched.Tick(Slot.Settle, always=True)
    @internal
    def update(self) -> None:
        """Makes the change that was asked for. A server or the inspector may also have changed the name itself."""
        state = self._world.singleton(GameState)
        for _ in range(_MOST_TRANSITIONS):
            if state.next is None and self._active and state.name == self._active[-1]:
                return
            name, restart = state.next or state.name or self._first, state.restart
            state.name, state.next, state.restart = self.current, None, False
            self._change_to(self.checked(name), restart, state)
        state.next = None
        raise UsageError(f"The states' hooks keep changing the state, last to {self.current!r}.")

    def _change_to(self, name: str, restart: bool, state: GameState) -> None:
        path = _with_parents([name])
        kept = path[:-1] if restart else path
        state.name = name  # so that if a hook raises, the next tick goes on from there
        while self._active and self._active[-1] not in kept:
            left = self._active[-1]
            try:
                self.hooks('exit', left).emit()
            finally:
                self._world.despawn_many([entity for entity, it in self._world.query(StateScoped) if it.state == left])
                self._step(self._active[:-1])
        for entered in path[len(self._active) :]:
            self._step([*self._active, entered])
            self.hooks('enter', entered).emit()

    def _step(self, active: list[str]) -> None:
        was_paused, is_paused = (not self._pausing.isdisjoint(each) for each in (self._active, active))
        if was_paused != is_paused and self._manager.side != 'client':  # a client hears of a pause from its server
            self._manager.time.paused = is_paused
        self._show(active)

    def _show(self, active: list[str]) -> None:
        self._active = active
        self.hooks('change').emit()

    @OnCheckpointRestored()
    def _adopt(self) -> None:
        state = self._world.singleton(GameState)
        if state.name and state.name not in self._names:
            log.warning('The save is in the state %r, which is gone. It goes to %r.', state.name, self._first)
            state.name, self._manager.time.paused = '', False
        self._show(_with_parents([state.name]) if state.name else [])

    @OnAdd(StateScoped)
    def _check_scope(self, scoped: StateScoped) -> None:
        if not self._world.is_loading:  # a save must open, even if its state has since gone
            self.checked(scoped.state)


def _with_parents(names: Iterable[str]) -> list[str]:
    """Returns ['a', 'a.b'] for ['a.b']."""
    paths = (name.split('.') for name in names)
    return list(dict.fromkeys('.'.join(parts[: i + 1]) for parts in paths for i in range(len(parts))))
