"""`Warnings`: likely mistakes that don't stop a game."""

import logging

log = logging.getLogger('architect')

_MOST = 200


class Warnings:
    """One manager's warnings about the game's code. Each is logged once, and is a note in `manager.describe()`."""

    def __init__(self) -> None:
        self.found: dict[str, None] = {}
        self.logged: set[str] = set()
        """Managers that are made from one conf share this, so a server doesn't repeat itself for each room."""

    def add(self, message: str) -> None:
        if len(self.found) < _MOST:
            self.found[message] = None
            if message not in self.logged and len(self.logged) < _MOST:
                self.logged.add(message)
                log.warning('%s', message)
