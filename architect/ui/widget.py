"""`Widget`: what a game and its tests see of one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    from pygame import Rect


class Widget(Protocol):
    """A part of an open layout. It is for reading: change it through its bindings."""

    @property
    def rect(self) -> Rect:
        """Its place in the window."""

    @property
    def text(self) -> str:
        """What it shows, or what has been typed."""

    @property
    def visible(self) -> bool: ...

    @property
    def enabled(self) -> bool: ...

    @property
    def item(self) -> Any:
        """That of the row which it is in, or None."""

    @property
    def children(self) -> Sequence[Widget]:
        """A list's are its rows."""

    def widget(self, id: str) -> Widget:
        """The first widget in this one with that `id`."""

    def focus(self) -> None:
        """Gives an entry the keyboard. It is an error on any other widget."""
