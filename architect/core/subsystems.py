"""The subsystems that are running in one manager."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from ..base.errors import DeclarationError, ServiceError
from ..base.mark import bind_marks, marks_of, members_of
from ..base.method import Method
from ..base.runner import Runner
from ..base.scope import Failures, Scope
from ..base.source import describe, label
from ..sched.marks import Scheduled, on_frames, on_ticks
from ..sched.task import Slot, check_targets
from ..sched.tick import RenderScheduler, TickScheduler
from .container import Container
from .hooks import call_hook
from .scan import check_hooks
from .subsystem import HOOKS, is_subsystem

_REPEATING_HOOKS = {'on_update': Scheduled(on_ticks, Slot.Hooks), 'on_render': Scheduled(on_frames, Slot.Hooks)}


class Subsystems:
    def __init__(self, container: Container, runner: Runner) -> None:
        self._container = container
        self._runner = runner
        self.scopes: dict[type, Scope] = {}
        """In the order built: as declared, except that each comes after those that its constructor takes."""
        self.declared: list[type] = []
        self._initialised: set[type] = set()

    def add(self, classes: Sequence[type]) -> None:
        """Builds, binds and starts these. Where any step fails, none of them stays."""
        container = self._container
        names = {cls.__name__: cls for cls in self.declared}
        for cls in classes:
            check_hooks(cls, HOOKS)
            if names.setdefault(cls.__name__, cls) is not cls:
                raise DeclarationError(
                    f'Two subsystems have one name: {describe(names[cls.__name__])} and {describe(cls)}.\n'
                    '  Rename one. After redefining a class, as in a notebook, make a new manager.'
                )
        self.declared += classes
        container.factories |= {cls: partial(self._build, cls) for cls in classes}
        try:
            for cls in classes:
                container.get(cls)
            for cls in classes:
                self._bind(self.scopes[cls])
            self._check_schedules()
            built = [(cls, scope) for cls, scope in self.scopes.items() if cls in classes]
            for cls, scope in built:
                call_hook(scope, 'on_init')
                if not scope.closed:
                    self._initialised.add(cls)
            for _, scope in built:
                call_hook(scope, 'on_ready')
        except BaseException as error:
            self.destroy(classes, Failures(error))
            raise

    def remove(self, cls: type) -> None:
        if cls not in self.scopes:
            raise ServiceError(f'{label(cls)} is not a running subsystem of this manager.')
        instance = self.scopes[cls].owner
        for scope, arguments in self._container.injected.items():
            if any(argument is instance for argument in arguments):
                user = label(type(scope.owner))
                raise ServiceError(f"{label(cls)} can't be removed while {user}, which was given it, is there.")
        failures = Failures()
        self.destroy([cls], failures)
        failures.surface()

    def destroy(self, classes: Sequence[type], failures: Failures) -> None:
        """Ends these in reverse order of building. `on_destroy` runs for those whose `on_init` returned."""
        for cls in [cls for cls in reversed(self.scopes) if cls in classes]:
            scope = self.scopes.pop(cls, None)
            if scope is None:  # an earlier on_destroy removed it
                continue
            if cls in self._initialised:
                self._initialised.remove(cls)
                with failures:
                    call_hook(scope, 'on_destroy')
            with failures:
                scope.close()
            self._container.instances.pop(cls, None)
        self.declared = [cls for cls in self.declared if cls not in classes]
        for cls in classes:
            self._container.factories.pop(cls, None)

    def _build(self, cls: type) -> Any:
        scope = self.scopes[cls] = self._container.build(cls)
        return scope.owner

    def _bind(self, scope: Scope) -> None:
        with self._runner.entered(scope):
            bind_marks(scope)
            for name, mark in _REPEATING_HOOKS.items():
                if hasattr(scope.owner, name):
                    method = Method.of(scope, name)
                    if any(isinstance(other, Scheduled) for other in method.marks):
                        raise DeclarationError(f'{method} is a hook, so @Sched would run it twice. Rename it.')
                    mark.bind(method, scope)

    def _check_schedules(self) -> None:
        ticks = self._container.get(TickScheduler)
        schedulers = [ticks, *ticks.fixed_schedulers.values(), self._container.get(RenderScheduler)]
        known = [cls for cls in (*self._container.classes.values(), *self.declared) if is_subsystem(cls)]
        names = {cls.__name__ for cls in known} | {
            f'{cls.__name__}.{name}'
            for cls in known
            for name, member in members_of(cls).items()
            if name in _REPEATING_HOOKS or marks_of(member)
        }
        check_targets([task for scheduler in schedulers for task in scheduler.tasks()], names)
