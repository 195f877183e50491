"""`Keymap`: what is declared, which contexts are on, and what the player has rebound."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from ... import UsageError, did_you_mean
from ...level import DataFiles
from .declarations import Action, Binding, Context, action_advice
from .files import read_files
from .keys import axes_of, checked_key, find_key

Rebindings = dict[str, dict[str, dict[str, str | None]]]
"""By context, action and declared key: the key that stands in for it, or None."""


class Keymap:
    """The half of `Input` that says which keys mean what. A change takes effect in the next tick or frame."""

    def __init__(self, files: DataFiles, paths: Iterable[Path]) -> None:
        self._from_files = files.register(read_files, *paths)
        self._actions: dict[str, Action] = {}
        self._contexts: dict[str, Context] = {}
        self._switched: dict[str, bool] = {}
        self._rebound: dict[tuple[str, str, str], str | None] = {}
        self._is_stale = True

    @property
    def actions(self) -> Mapping[str, Action]:
        """The declared actions, by name."""
        return self._from_files.value[0] | self._actions

    @property
    def contexts(self) -> Mapping[str, Context]:
        """The declared contexts, by name."""
        return self._from_files.value[1] | self._contexts

    def define(self, *declared: Action | Context) -> None:
        """Adds actions and contexts, for the life of the manager. Each replaces any of the same name.

        Raises `UsageError` if a context binds an action that is not declared.
        """
        actions = {each.name: each for each in declared if isinstance(each, Action)}
        known = {**self.actions, **actions}
        for each in declared:
            if not isinstance(each, Action | Context):
                raise UsageError(f'define takes actions and contexts, not {each!r}.')
            for name in each.bindings if isinstance(each, Context) else ():
                if name not in known:
                    advice = action_advice(name, known)
                    raise UsageError(f'The context {each.name!r} binds {name!r}, which is not an action.{advice}')
        self._actions |= actions
        self._contexts |= {each.name: each for each in declared if isinstance(each, Context)}
        self._is_stale = True

    def enable(self, context: str) -> None:
        """Switches a context on. Raises `UsageError` if there is no such context."""
        self._switch(context, True)

    def disable(self, context: str) -> None:
        """Switches a context off, which cancels the actions that its keys were holding.

        Raises `UsageError` if there is no such context.
        """
        self._switch(context, False)

    def is_enabled(self, context: str) -> bool:
        """Returns whether a context is on. Raises `UsageError` if there is no such context."""
        return self._switched.get(context, self._context(context).enabled)

    def keys(self, context: str, action: str) -> dict[str, str | None]:
        """Returns a dict from each declared key of an action to the key that is bound in its place now, or None.

        Raises `UsageError` if the context is unknown or does not bind the action.
        """
        bindings = self._context(context).bindings
        if action not in bindings:
            raise UsageError(f'The context {context!r} binds no action {action!r}.{did_you_mean(action, bindings)}')
        return {each.key: self._rebound.get((context, action, each.key), each.key) for each in bindings[action]}

    def rebind(self, context: str, action: str, declared: str, key: str | None) -> None:
        """Binds `key` in place of a declared key, with the same modifiers and triggers. None leaves it unbound.

        Raises `UsageError` if `key` is unknown, or if `declared` was not declared for that action in that context.
        """
        keys, old = self.keys(context, action), find_key(declared)
        if old is None or old not in keys:
            raise UsageError(
                f'{declared!r} is not declared for {action!r} in the context {context!r}.\n'
                f'  Name the key as it was before any rebinding: {", ".join(map(repr, keys)) or "it has none"}.'
            )
        self._rebound[context, action, old] = new = None if key is None else checked_key(key)
        if new == old:
            del self._rebound[context, action, old]
        self._is_stale = True

    def rebindings(self) -> Rebindings:
        """Returns the player's changes to the declared keys, as plain data to store and pass to `restore`."""
        data: Rebindings = {}
        for (context, action, declared), key in self._rebound.items():
            data.setdefault(context, {}).setdefault(action, {})[declared] = key
        return data

    def restore(self, rebindings: Mapping[str, Any]) -> None:
        """Replaces all rebindings with what `rebindings` returned.

        An entry that matches no declaration is kept, and has no effect. For bad data it raises `UsageError`, and
        changes nothing.
        """
        self._rebound = {
            (context, action, checked_key(declared)): None if key is None else checked_key(key)
            for context, actions in _stored_items(rebindings)
            for action, keys in _stored_items(actions)
            for declared, key in _stored_items(keys)
        }
        self._is_stale = True

    def _context(self, name: str) -> Context:
        if name not in self.contexts:
            raise UsageError(f'There is no input context {name!r}.{did_you_mean(name, self.contexts)}')
        return self.contexts[name]

    def _switch(self, context: str, on: bool) -> None:
        self._is_stale |= self.is_enabled(context) != on
        self._switched[context] = on

    def _live_bindings(self) -> list[tuple[str, str, Binding]]:
        """Returns the context, action and binding of each enabled key, unless a higher context takes that key."""
        live = []
        consumed: set[str] = set()
        enabled = [context for name, context in self.contexts.items() if self.is_enabled(name)]
        for _, peers in groupby(sorted(enabled, key=lambda each: -each.priority), lambda each: each.priority):
            bound = [(context.name, *pair) for context in peers for pair in self._as_rebound(context)]
            live += [(name, action, each) for name, action, each in bound if consumed.isdisjoint(axes_of(each.key))]
            consumed.update(axis for *_, binding in bound for axis in axes_of(binding.key))
        return live

    def _as_rebound(self, context: Context) -> list[tuple[str, Binding]]:
        return [
            (action, replace(binding, key=key))
            for action, bindings in context.bindings.items()
            for binding in bindings
            if (key := self._rebound.get((context.name, action, binding.key), binding.key))
        ]


def _stored_items(data: object) -> Iterable[tuple[Any, Any]]:
    if not isinstance(data, Mapping):
        raise UsageError(f'Stored rebindings have {data!r} in place of a mapping.\n  Pass what rebindings() returned.')
    return data.items()
