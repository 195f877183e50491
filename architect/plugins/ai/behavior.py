"""`Behavior`, and the registry of behaviours by name."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable
from functools import cache

from ... import DeclarationError, Entity, Mark, Method, Scope, Service, UsageError, did_you_mean

HIGH_PRIORITY = 100
"""A behaviour of this priority or more runs even while its entity sleeps."""


class Behavior:
    """The base class of behaviours. A behaviour is one thing that an entity can do, such as flee or patrol.

    One instance serves every entity. Keep the state of each entity in a component, where it is also saved.
    """

    priority: float = 0
    needs: type | None = None
    """A component that the entity must hold. Without it, `can_run` is not called."""

    def can_run(self, entity: Entity) -> bool:
        """Returns whether the entity can do this now. It is asked each tick, unless a higher priority can run."""
        return True

    def on_attach(self, entity: Entity) -> None:
        """Called when the entity is given this behaviour."""

    def on_detach(self, entity: Entity) -> None:
        """Called when the entity loses this behaviour, or is despawned."""

    def on_enter(self, entity: Entity) -> None:
        """Called when this becomes the entity's active behaviour."""

    def on_leave(self, entity: Entity) -> None:
        """Called when this stops being the entity's active behaviour."""

    def on_logic(self, entity: Entity, dt: float) -> bool | None:
        """Called each tick while this behaviour is active. Return False to finish it."""

    def on_update(self, entity: Entity, dt: float) -> None:
        """Called each frame while this behaviour is active. A server has no frames."""

    def on_stop_action(self, entity: Entity) -> None:
        """Called when the entity reaches the end of a walk while this behaviour is active."""

    def on_attack_action(self, entity: Entity, target: Entity) -> None:
        """Called when the entity lands a hit while this behaviour is active."""


Ranking = tuple[tuple[str, Behavior], ...]


@Service
class Behaviors:
    """The behaviours by name. Each is built when it is first needed."""

    def __init__(self) -> None:
        self._own: dict[str, tuple[Method, Callable[[], object]]] = {}
        self._built_in = self._own.copy()
        self._builders = ChainMap(self._own, self._built_in)
        # Each monster asks both in each tick, and a cache answers without running any Python.
        self.named = cache(self._named)
        self.ranked = cache(self._ranked)
        self._built: dict[str, Behavior] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._builders

    def define(self, name: str, method: Method, scope: Scope) -> None:
        is_built_in = method.function.__module__.startswith('architect.plugins.')
        builders = self._built_in if is_built_in else self._own
        if name in builders:
            raise DeclarationError(f'{method} defines the behaviour {name!r}, and so does {builders[name][0]}.')
        builders[name] = method, method.as_function()
        self._forget(name)

        def undo() -> None:
            del builders[name]
            self._forget(name)

        scope.defer(undo)

    def require(self, *names: str) -> None:
        for name in names:
            if name not in self._builders:
                fix = did_you_mean(name, self._builders) or f'\n  Mark a method with @DefineBehavior({name!r}).'
                raise UsageError(f'There is no behaviour {name!r}.{fix}')

    def _named(self, name: str) -> Behavior:
        if name not in self._built:
            self._built[name] = self._build(name)
        return self._built[name]

    def _ranked(self, names: tuple[str, ...]) -> Ranking:
        """The behaviours with the highest priority first. Those of equal priority keep their order."""
        return tuple(sorted([(name, self.named(name)) for name in names], key=lambda pair: -pair[1].priority))

    def _build(self, name: str) -> Behavior:
        self.require(name)
        method, build = self._builders[name]
        behavior = build()
        if not isinstance(behavior, Behavior):
            raise DeclarationError(f'{method} must return a Behavior, not {behavior!r}.')
        return behavior

    def _forget(self, name: str) -> None:
        self._built.pop(name, None)
        self.named.cache_clear()
        self.ranked.cache_clear()


class DefineBehavior(Mark):
    """Marks a method that builds a `Behavior`, and gives it a name that an `AIManager` or a template can list.

    With the name of a built-in behaviour, such as 'chase', it replaces that one for every entity.
    """

    def __init__(self, name: str, /) -> None:
        if not isinstance(name, str) or not name:
            raise DeclarationError(f"@DefineBehavior needs a name, not {name!r}.\n  Write @DefineBehavior('flee').")
        self._name = name

    def bind(self, method: Method, scope: Scope) -> None:
        scope.get(Behaviors).define(self._name, method, scope)
