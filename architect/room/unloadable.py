"""`UnloadableSaves`: the rooms whose saves this worker's code can't load.

Such a save stays as it is, so the room comes back once the code is fixed. Until then, a match counts as missing for
those who can play in another, or else it would stop every join of its kind.
"""

import logging

from ..remote.room_errors import RoomMissing
from .kinds import RoomKind

log = logging.getLogger('architect')


class UnloadableSaves:
    def __init__(self) -> None:
        self._matches: dict[str, int] = {}  # each save's hash, so that a join doesn't boot them all again

    def add(self, address: str, kind: RoomKind, saved: bytes) -> None:
        """Logs what went wrong, and how to recover. Call it while handling the error."""
        advice = 'Its save is kept. To open it, change the code as the error says, and restart the server.'
        if kind.keep:
            advice += ' To start the room afresh instead, see "Setting a save aside" in docs/rooms.md.'
        else:
            self._matches[address] = hash(saved)
            advice += ' Until then, joins pass this match over.'
        log.exception("%s can't be opened. %s", address, advice)

    def pass_over(self, address: str, saved: bytes | None) -> None:
        """Raises `RoomMissing` if this is a match whose save has failed to load."""
        if self._matches.get(address) == hash(saved):
            raise RoomMissing(f"The match in {address} can't go on, because the game has changed.") from None
