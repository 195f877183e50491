"""The kinds of room that the conf key `ROOMS` declares, and room addresses."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..base.codec import Codec, CodecError
from ..base.errors import ConfError
from ..base.service import ConfKey
from ..base.spelling import did_you_mean
from ..base.time import checked_amount
from ..core.config.conf import Conf
from ..remote.room_errors import RoomMissing
from .options import OptionsClass

_WORD = re.compile(r'[\w-]{1,64}', re.ASCII)
_DEFAULT_ROOMS = {'room': {'seats': 16}}


def _is_positive(value: Any) -> bool:
    return type(value) in (int, float) and 0 < value < 1e9


KEYS = (
    ConfKey('ROOMS', {}, lambda value: isinstance(value, dict), "a dict, such as {'arena': {'seats': 4}}"),
    ConfKey('MAX_ROOMS', 1000, lambda value: type(value) is int and value > 0, 'a whole number above 0'),
    ConfKey('LEASE_SECONDS', 10, _is_positive, 'a number above 0'),
)


@dataclass(frozen=True)
class RoomKind:
    """The settings of one entry in `ROOMS`."""

    seats: int = 0
    """The maximum number of players. 0 makes the room a service, which clients can neither join nor see."""
    scene: str | None = None
    """The scene to load when the room is new. It is not loaded when the room reopens from a save."""
    conf: dict[str, Any] = field(default_factory=dict)
    """Conf keys that override the project's own, such as MOD_SERVER_MODULES or TICK_RATE."""
    keep: bool = True
    """Whether the room is saved when it closes. If not, it is deleted, like a finished match."""
    idle_seconds: float = 30.0
    save_seconds: float = 10.0
    one_character: bool = False
    """Whether every login leads to the account's character, even one that asks for an address or for another kind."""
    options: Any = None
    """The dataclass of a new room's options, or its name as 'module.Class'."""
    queue: str | None = None
    """Makes the room a queue, which forms matches of the kind that this names."""
    background: bool = False
    """Whether the room boots, loads and takes snapshots on another thread. Not every game's code can stand that."""

    def __post_init__(self) -> None:
        checked_amount(self.seats, 'seats')
        checked_amount(self.idle_seconds, 'idle_seconds')
        checked_amount(self.save_seconds, 'save_seconds', positive=True)


@dataclass(frozen=True)
class RoomInfo:
    """An open room, as `list_rooms` and `Rooms.list` report it."""

    address: str
    """The room's address, such as 'arena.7'."""
    players: int
    """The number of seats taken, including those that are reserved for someone."""
    seats: int
    """The maximum number of players. It is 0 for a service room."""
    locked: bool = False
    """Whether the room takes nobody new."""
    metadata: dict[str, Any] = field(default_factory=dict, hash=False)
    """The room's `Rooms.metadata`, as plain data."""
    options: dict[str, Any] = field(default_factory=dict, hash=False)
    """The room's options, as plain data."""


def kind_of(address: str) -> str:
    return address.partition('.')[0]


def with_rooms(conf: Conf) -> Conf:
    """Returns the conf, with one default kind of room if it declares none."""
    return Conf(conf, overrides={'ROOMS': conf.get('ROOMS') or _DEFAULT_ROOMS})


def with_temporary_saves(conf: Conf, folder: str) -> Conf:
    """Like `with_rooms`, but puts every room's `Store` in `folder`, so that the game's own is not touched."""
    conf = with_rooms(conf)
    rooms = {name: {**vars(kind), 'conf': dict(kind.conf)} for name, kind in Kinds(conf).items()}
    for kind in rooms.values():
        if own := kind['conf'].get('SAVE_FILE'):
            kind['conf']['SAVE_FILE'] = str(Path(folder, f'kind-{Path(own).name}'))
    return Conf(conf, overrides={'ROOMS': rooms, 'SAVE_FILE': Path(folder, 'saves.db')})


class Kinds(dict[str, RoomKind]):
    """The validated `ROOMS`, by name. `named` and `of` raise `RoomMissing` for an unknown kind or a bad address."""

    def __init__(self, conf: Conf) -> None:
        for key in KEYS:
            conf.declare(key)
        self._conf, self._options = conf, dict[str, OptionsClass]()
        # The codec takes no class as a value.
        given = {name: dict(each) if isinstance(each, dict) else each for name, each in conf['ROOMS'].items()}
        classes = {name: each.pop('options', None) for name, each in given.items() if isinstance(each, dict)}
        try:
            kinds = Codec().decode(given, dict[str, RoomKind])
        except CodecError as error:
            raise ConfError(f'{conf.where("ROOMS")}: {error}') from None
        super().__init__({name: replace(kind, options=classes.get(name, kind.options)) for name, kind in kinds.items()})
        matches = [name for name, kind in self.items() if kind.seats and not kind.queue]
        for name, kind in self.items():
            if kind.queue is not None and not (kind.seats and kind.queue in matches):
                raise ConfError(
                    f"{conf.where('ROOMS')}: the queue {name!r} needs seats, and 'queue' must name a kind that has "
                    f'seats and is not a queue.{did_you_mean(kind.queue, set(matches) - {kind.queue})}'
                )
            if not _WORD.fullmatch(name):
                raise ConfError(f"{conf.where('ROOMS')} has {name!r}. A kind's name is letters, digits, _ and -.")

    def named(self, name: object) -> RoomKind:
        if not isinstance(name, str) or name not in self:
            raise RoomMissing(f'There is no kind of room {str(name)[:64]!r}.{did_you_mean(str(name)[:64], self)}')
        return self[name]

    def options(self, name: str | None) -> OptionsClass:
        """Returns the class of a kind's options, which it imports on first use. Raises `ConfError` for a bad one."""
        name = name or ''
        if name not in self._options:
            self._options[name] = OptionsClass(self._conf, name, self[name].options if name else None)
        return self._options[name]

    def of(self, address: object) -> RoomKind:
        kind, _, name = str(address).partition('.')
        if not isinstance(address, str) or not _WORD.fullmatch(name):
            raise RoomMissing(f"{str(address)[:64]!r} is not a room's address.\n  An address looks like 'guild.red'.")
        return self.named(kind)
