"""Noticing a named event that nobody hears, because its listener spells it differently."""

from typing import Any, Protocol

from ..base.source import call_site
from ..base.spelling import fold
from ..base.warnings import Warnings

_MOST = 200
_LONGEST_NAME = 100  # a name may come from a client, and is remembered or logged


class Chain(Protocol):
    kind: Any

    @property
    def has_dispatched(self) -> bool: ...
    @property
    def first_label(self) -> str | None: ...


class Lookalikes:
    """The chains that a name without listeners may have been meant for.

    Only a few emitted names are remembered, because a game may invent any number of them.
    """

    def __init__(self, warnings: Warnings) -> None:
        self._warnings = warnings
        self.named: dict[str, Chain] = {}
        """The named chains that are in use, by their names without capitals and underscores."""
        self.typed: dict[str, Chain] = {}
        """The chains of event classes, by the name of the class."""
        self.settled: set[object] = set()
        """The kinds that have had their warning, or that the boot has found to be spelled correctly."""
        self.unlike: set[str] = set()
        """Names that look like no chain's, so that `emit` can skip the check. A new chain clears it."""

    def check(self, name: str) -> None:
        """Warns if an event of this name, which has no listener, was probably meant for another chain."""
        if len(name) > _LONGEST_NAME:
            return
        chain = self.named.get(fold(name)) if self.named else None
        if chain is None and (chain := self.typed.get(name)) is None:
            if len(self.unlike) < _MOST:
                self.unlike.add(name)
            return
        # If the other chain gets events too, the game uses both on purpose.
        if chain.kind in self.settled or chain.has_dispatched or not chain.first_label or len(self.settled) >= _MOST:
            return
        self.settled.add(chain.kind)
        if isinstance(chain.kind, str):
            other = f'{chain.kind!r}.\n  The names must match exactly: spell both {name!r}, or both {chain.kind!r}.'
        else:
            other = f'the class {name}.\n  Emit an instance of it: emit({name}(...)).'
        self._warnings.add(
            f'Nothing listens for the name {name!r} ({call_site()}), but {chain.first_label} listens for {other}'
        )
