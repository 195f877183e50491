"""`LocalPlayer`, and `Players`, which knows who has which gamepad and which keys."""

from collections.abc import Callable, Mapping
from itertools import count

from ... import UsageError
from ..event import GamepadConnected, GamepadDisconnected
from .declarations import Action
from .keys import is_on_pad
from .polling import Schedules
from .reader import ActionReader
from .trackers import Held, Trackers


class LocalPlayer(ActionReader):
    """One of several players at one screen, from `Input.join`. It polls only that player's gamepad and keys."""

    def __init__(self, players: 'Players', number: int) -> None:
        super().__init__(players, number)
        self.number = number
        """The lowest number that was free when the player joined. An `ActionEvent` has it as `player`."""

    @property
    def pad(self) -> int | None:
        """The number of the player's gamepad. It is None if they have none, or if it has been unplugged."""
        return self._players.pad_of(self)


class Players:
    """A player is given by number. None stands for `Input` itself, which reads what no player has."""

    def __init__(
        self,
        schedules: Schedules,
        actions: Callable[[], Mapping[str, Action]],
        labels: Callable[[str, int | None, bool], list[str]],
    ) -> None:
        self.actions, self.labels = actions, labels
        self.joined: dict[int, LocalPlayer] = {}
        self.trackers: dict[int | None, Trackers] = {None: Trackers(schedules)}
        self._schedules = schedules
        self._by_pad: dict[int, LocalPlayer] = {}
        self._by_context: dict[str, LocalPlayer] = {}
        self._pad_names: dict[int, str] = {}
        self._unplugged: dict[LocalPlayer, tuple[str | None, int]] = {}  # the name and number of the pad they had

    def join(self, pad: int | None, keys: frozenset[str]) -> LocalPlayer:
        for other in self.joined.values():
            theirs = frozenset(context for context, owner in self._by_context.items() if owner is other)
            if (other.pad, theirs) == (pad, keys):
                return other
            if theirs & keys or (pad is not None and other.pad == pad):
                taken = f'the keys of {min(theirs & keys)!r}' if theirs & keys else f'gamepad {pad}'
                raise UsageError(f'Player {other.number} already has {taken}.\n  Call leave({other.number}) first.')
        number = next(each for each in count() if each not in self.joined)
        trackers = self.trackers[number] = Trackers(self._schedules, number)
        trackers.prefers_pad = pad is not None
        player = self.joined[number] = LocalPlayer(self, number)
        self._by_context |= dict.fromkeys(keys, player)
        if pad is not None:
            self._by_pad[pad] = player
        return player

    def leave(self, number: int) -> Trackers:
        player = self.joined.pop(number)
        self._by_pad = {pad: owner for pad, owner in self._by_pad.items() if owner is not player}
        self._by_context = {context: owner for context, owner in self._by_context.items() if owner is not player}
        self._unplugged.pop(player, None)
        return self.trackers.pop(number)

    def pad_of(self, player: LocalPlayer) -> int | None:
        return next((pad for pad, owner in self._by_pad.items() if owner is player), None)

    def plug(self, event: GamepadConnected | GamepadDisconnected) -> None:
        """A new gamepad goes to a player who has lost one. Its number may have changed, so its name counts first."""
        if isinstance(event, GamepadDisconnected):
            if player := self._by_pad.pop(event.pad, None):
                self._unplugged[player] = self._pad_names.get(event.pad), event.pad
            return
        self._pad_names[event.pad] = event.name
        if self._unplugged and event.pad not in self._by_pad:
            likeness = {each: (name == event.name, pad == event.pad) for each, (name, pad) in self._unplugged.items()}
            player = self._by_pad[event.pad] = max(likeness, key=likeness.__getitem__)
            del self._unplugged[player]

    def held_by(self, number: int | None, held: Held) -> Held:
        """Leaves out the gamepads of the others. The keyboard is shared out by its bindings, in `has_binding`."""
        owner = self._player(number)
        return {
            (key, pad): level
            for (key, pad), level in held.items()
            if not is_on_pad(key) or self._by_pad.get(pad) is owner
        }

    def has_binding(self, number: int | None, context: str, key: str) -> bool:
        return is_on_pad(key) or self._by_context.get(context) is self._player(number)

    def _player(self, number: int | None) -> LocalPlayer | None:
        return None if number is None else self.joined.get(number)
