"""`Input`, which turns the queued changes into the events of actions, and the plugin that starts it."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from ... import (
    DeclarationError,
    EventChain,
    Future,
    Plugin,
    PluginBase,
    Service,
    Slot,
    SubsystemManager,
    UsageError,
    field,
)
from ...base.internal import internal
from ...host import Display
from ...level import DataFiles
from .chords import Chords
from .declarations import Binding, action_advice
from .devices import Devices, LevelChange
from .keymap import Keymap
from .keys import is_on_pad
from .players import LocalPlayer, Players
from .polling import Schedules
from .reader import ActionReader
from .tracking import ActionEvent, InputState


@Plugin('input', version='1.0.0', deps=['event'])
class InputPlugin(PluginBase):
    """Named actions, bound to keys, mouse, gamepad and touch in contexts that switch on and off."""

    @dataclass
    class Settings:
        files: list[Path] = field(default_factory=list)

    def on_attach(self, manager: SubsystemManager) -> None:
        if manager.side != 'server':
            manager.get(Input)

    def on_ready(self, manager: SubsystemManager) -> None:
        if controls := manager.built(Input):
            controls.finish_boot()


@Service
class Input(Keymap, ActionReader):
    """The service for the player's controls: it declares and polls actions, switches contexts, and rebinds keys.

    It updates first in each tick and frame, on real time, even while the game is paused.
    """

    players: Mapping[int, LocalPlayer] = MappingProxyType({})  # not a property, as a game's subclass may set its own
    """The local players who have joined, by number."""

    def __init__(
        self, manager: SubsystemManager, devices: Devices, files: DataFiles, settings: InputPlugin.Settings
    ) -> None:
        Keymap.__init__(self, files, settings.files)
        self._manager, self._devices = manager, devices
        self._schedules, self._chords = Schedules(manager), Chords()
        self._players = Players(self._schedules, lambda: self.actions, self._labels_for)
        ActionReader.__init__(self, self._players, None)
        self._held: dict[tuple[str, int], float] = {}
        self._motion: dict[str, float] = {}
        self._outbox: deque[ActionEvent] = deque()  # so that a listener's error loses no later event
        self._unchecked: list[tuple[str, str]] = []
        # Ticks and frames each measure the same real time. The clock that is ahead is used.
        self._now = self._tick_clock = self._frame_clock = 0.0
        self._has_ticked = False
        manager.tick_sched.add_task(self._tick, Slot.Receive, always=True)
        manager.render_sched.add_task(self._frame, Slot.Receive)
        manager.CLEARED.connect(self._reset)
        files.reloaded.connect(self._reloaded)

    @property
    def pointer(self) -> tuple[float, float]:
        """The last position of the mouse or a finger, in pixels."""
        return self._devices.pointer

    def join(self, *, pad: int | None = None, keys: str | Iterable[str] = ()) -> LocalPlayer:
        """Adds a local player, who has the gamepad `pad`, or the keyboard bindings of the contexts `keys`, or both.

        `Input` itself no longer reads those. The same arguments again return the same player. Raises `UsageError` if
        it is given neither, if a context is unknown, or if another player has one of them.
        """
        contexts = frozenset(self._context(name).name for name in ([keys] if isinstance(keys, str) else keys))
        if not (contexts if pad is None else type(pad) is int and pad >= 0):
            raise UsageError(
                f"A player needs a gamepad's number or a context's keys, not pad={pad!r}.\n"
                "  Write join(pad=0) or join(keys='wasd')."
            )
        self._is_stale = True
        player = self._players.join(pad, contexts)
        self.players = dict(self._players.joined)
        return player

    def leave(self, number: int) -> None:
        """Removes the local player with this number, and cancels their actions.

        Raises `UsageError` if there is no such player.
        """
        if number not in self._players.joined:
            raise UsageError(f'There is no local player {number!r}.\n  The numbers in use are {[*self.players]}.')
        # Otherwise a button that is still down would be a new press, and could join again.
        pad = self._players.joined[number].pad
        self._held = {held: level for held, level in self._held.items() if not is_on_pad(held[0]) or held[1] != pad}
        self._enqueue(self._players.leave(number).bind({}, {}), self.pointer)
        self.players, self._is_stale = dict(self._players.joined), True

    def next_key(self, *, chords: bool = False) -> Future[str]:
        """Returns a future of the next key that is pressed, for a rebinding screen. That press triggers no action.

        With `chords`, it may be a chord, and a modifier key by itself counts when it is released.
        """
        future: Future[str] = Future()
        self._devices.captures[future] = chords
        return future

    def _labels_for(self, action: str, player: int | None, prefers_pad: bool) -> list[str]:
        # If no key works it now, as on a title screen, a prompt shows those that will.
        bindings = self._bindings_of(player).get(action) or [
            binding
            for context in self.contexts.values()
            for name, binding in self._as_rebound(context)
            if name == action and self._players.has_binding(player, context.name, binding.key)
        ]
        keys = [binding.key for binding in bindings]
        preferred = [key for key in keys if is_on_pad(key) == prefers_pad]
        return list(dict.fromkeys(map(self._manager.get(Display).key_label, preferred or keys)))

    def _bindings_of(self, player: int | None) -> dict[str, list[Binding]]:
        by_action: dict[str, list[Binding]] = {}
        for context, action, binding in self._live_bindings():
            if self._players.has_binding(player, context, binding.key):
                by_action.setdefault(action, []).append(binding)
        return by_action

    def _listeners(self, action: str, state: InputState) -> EventChain:
        return self._manager.events.chain(f'input {action} {state}')

    @internal
    def chain_for(self, action: str, state: InputState, listener: str) -> EventChain:
        """Returns the chain that an `@InputAction` method listens to, and has its action checked."""
        self._unchecked.append((action, listener))
        if self._manager.running:  # during the boot, a subsystem may still define it
            self._check_listeners()
        return self._listeners(action, state)

    @internal
    def finish_boot(self) -> None:
        self._check_listeners()
        self._schedules.follow_fixed_periods()

    def _check_listeners(self) -> None:
        unchecked, self._unchecked = self._unchecked, []
        for action, listener in unchecked:
            if action not in self.actions:
                advice = action_advice(action, self.actions)
                raise DeclarationError(f'{listener} listens for {action!r}, which is not an input action.{advice}')

    def _tick(self, dt: float) -> None:
        self._tick_clock = max(self._tick_clock + dt, self._frame_clock)
        self._has_ticked = True
        self._update(self._tick_clock)
        self._schedules.begin('tick')
        self._schedules.follow_fixed_periods()

    def _frame(self, dt: float) -> None:
        self._frame_clock = max(self._frame_clock + dt, self._tick_clock)
        has_ticked, self._has_ticked = self._has_ticked, False
        is_behind = self._frame_clock - self._now >= self._manager.time.step
        # If a tick has just done this frame's work, a second update would repeat events and clear the mouse's motion.
        if not has_ticked or is_behind or self._is_stale or self._devices.changes or self._devices.motion:
            self._update(self._frame_clock)
        self._schedules.begin('frame')

    def _update(self, now: float) -> None:
        """Applies the changes one by one, so that no tap is lost. The elapsed time goes with the last one."""
        changes = self._devices.changes
        self._flush()
        while len(changes) > 1:
            self._step(changes.popleft(), {}, 0.0, repeats=False)
        dt, self._now = now - self._now, now
        motion, self._devices.motion = self._devices.motion, {}
        self._step(changes.popleft() if changes else self._devices.change({}), motion, dt, repeats=True)

    def _step(self, change: LevelChange, motion: dict[str, float], dt: float, *, repeats: bool) -> None:
        self._held = {held: level for held, level in (self._held | self._chords.resolve(change)).items() if level}
        self._motion = motion
        if change.plug:
            self._players.plug(change.plug)
        for player, trackers in self._players.trackers.items():
            trackers.hold(self._players.held_by(player, self._held), motion)
            self._enqueue(trackers.step(change, dt, repeats=repeats), change.pointer)
        self._flush()

    def _flush(self) -> None:
        """Emits the queued events, and applies any change to the keymap, such as one that a listener has just made."""
        self._send()
        if self._is_stale:
            self._is_stale = False
            self._chords.bound = {binding.key for *_, binding in self._live_bindings()}
            for player, trackers in self._players.trackers.items():
                trackers.hold(self._players.held_by(player, self._held), self._motion)
                self._enqueue(trackers.bind(self.actions, self._bindings_of(player)), self.pointer)
            self._send()

    def _enqueue(self, events: list[ActionEvent], pointer: tuple[float, float]) -> None:
        for event in events:
            event.pointer = pointer
        self._outbox += events

    def _send(self) -> None:
        self._schedules.is_updating = True
        try:
            while self._outbox:
                event = self._outbox.popleft()
                self._manager.events.emit(event)
                self._listeners(event.action, event.state).dispatch(event)
        finally:
            self._schedules.is_updating = False

    def _reset(self, manager: SubsystemManager) -> None:
        """After a reset, no player has joined and the contexts are as declared. No earlier action ends later."""
        for player in list(self._players.joined):
            self.leave(player)
        self._enqueue(self._trackers.bind({}, {}), self.pointer)
        self._switched.clear()
        self._is_stale = True
        self._send()

    def _reloaded(self) -> None:
        self._is_stale = True
