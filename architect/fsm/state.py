"""`TreeState`: all that a tree remembers."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True, kw_only=True)
class TreeState:
    """Plain data, which a tree keeps current. A new tree of the same shape can `resume` from it."""

    context: dict[str, Any] = field(default_factory=dict)
    """The tree's context, which every state inherits."""
    path: str = ''
    """The active leaf, as in 'combat/chase', or '' where none is."""
    finished: str = ''
    """The path of an active state that has finished, and is waiting to leave."""
    stopped: bool = False
    state_contexts: dict[str, dict[str, Any]] = field(default_factory=dict)
    """Each state's own context, by its path."""
