"""The subsystems that are running in one manager."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from ..base.errors import DeclarationError, ServiceError
from ..base.mark import bind_marks, marks_of, members_of
from ..base.method import Method
from ..base.runner import Runner
from ..base.scope import ErrorCollector, Scope
from ..base.source import describe, label
from ..sched.scheduled import Scheduled, on_frames, on_ticks
from ..sched.task import Slot, check_targets
from ..sched.tick import RenderScheduler, TickScheduler
from .container import Container
from .declarations import SUBSYSTEM_HOOKS, is_subsystem
from .discovery.scan import check_hooks
from .hooks import call_hook, check_hook, has_hook

_REPEATING_HOOKS = {'on_update': Scheduled(on_ticks, Slot.Hooks), 'on_render': Scheduled(on_frames, Slot.Hooks)}


class Subsystems:
    def __init__(self, container: Container, runner: Runner) -> None:
        self._container = container
        self._runner = runner
        self.scopes: dict[type, Scope] = {}
        """In the order built: as declared, except that each comes after those that its constructor takes."""
        self.declared: list[type] = []
        self.ready_later: Collection[str] = ()
        """The names of those whose `on_ready` is left to the caller of `add`."""
        self._initialised: set[type] = set()
        self._adding = False
        self._added_by_others: set[type] = set()  # while they started, so they add these again after a reset
        self._destroying: list[type] = []
        self._task_names: set[str] = set()  # of every subsystem seen, because before= may name a removed one

    def add(self, classes: Sequence[type]) -> list[Any]:
        """Builds, binds and starts these subsystems, and returns them. If any step fails, none of them stays."""
        names = {cls.__name__: cls for cls in self.declared}
        for cls in classes:
            check_hooks(cls, SUBSYSTEM_HOOKS)
            if names.setdefault(cls.__name__, cls) is not cls:
                raise DeclarationError(
                    f'Two subsystems have the same name: {describe(names[cls.__name__])} and {describe(cls)}.\n'
                    '  Rename one. After redefining a class, as in a notebook, make a new manager.'
                )
        earlier, is_nested = list(self.declared), self._adding
        self.declared += classes
        if is_nested:
            self._added_by_others.update(classes)
        self._adding = True
        try:
            return self._start(classes)
        except BaseException as error:
            self.destroy([cls for cls in self.declared if cls not in earlier], ErrorCollector(error))
            raise
        finally:
            self._adding = is_nested

    def remove(self, cls: type) -> None:
        if cls not in self.scopes:
            if cls in self._destroying:  # an on_destroy is removing one that is being destroyed anyway
                return
            raise ServiceError(f'{label(cls)} is not a running subsystem of this manager.')
        if holders := self._container.holders_of(self.scopes[cls].owner):
            holder = label(type(holders[0].owner))
            raise ServiceError(f"{label(cls)} can't be removed while {holder}, which depends on it, is running.")
        errors = ErrorCollector()
        self.destroy([cls], errors)
        errors.raise_first()

    def rebuilt_by_reset(self) -> list[type]:
        """The subsystems that a reset builds again."""
        return [cls for cls in self.declared if cls not in self._added_by_others]

    def require_resettable(self) -> None:
        """Raises if a reset would leave a service holding a destroyed subsystem."""
        for cls, scope in self.scopes.items():
            for holder in self._container.holders_of(scope.owner):
                if holder not in self.scopes.values():
                    raise ServiceError(
                        f'{describe(type(holder.owner))} outlives a reset, but was given {label(cls)}, '
                        "which doesn't.\n  Take the manager instead, and call its get() where the subsystem is used."
                    )

    def destroy(self, classes: Sequence[type], errors: ErrorCollector) -> None:
        """Destroys these subsystems, newest first. `on_destroy` runs for those whose `on_init` returned."""
        for cls in classes:
            self._container.factories.pop(cls, None)  # first, or a get() in on_destroy would build a new one
        outer, self._destroying = self._destroying, [*self._destroying, *classes]
        ending = set(classes)
        for cls in [cls for cls in reversed(self.scopes) if cls in ending]:
            scope = self.scopes.pop(cls, None)
            if scope is None:  # an earlier on_destroy removed it
                continue
            if cls in self._initialised:
                self._initialised.remove(cls)
                with errors:
                    call_hook(scope, 'on_destroy')
            with errors:
                scope.close()
            self._container.forget(scope.owner)
        self._destroying = outer
        self._added_by_others.difference_update(classes)
        self.declared = [cls for cls in self.declared if cls not in ending]

    def _start(self, classes: Sequence[type]) -> list[Any]:
        self._container.factories |= {cls: partial(self._build, cls) for cls in classes}
        instances = [self._container.get(cls) for cls in classes]
        new = set(classes)
        built = {cls: scope for cls, scope in self.scopes.items() if cls in new}
        for cls in filter(built.__contains__, classes):  # as declared, which is the order of tasks and listeners
            self._bind(built[cls])
        for cls, scope in built.items():
            call_hook(scope, 'on_init')
            if not scope.closed:
                self._initialised.add(cls)
        for cls, scope in built.items():
            if cls.__name__ not in self.ready_later:
                call_hook(scope, 'on_ready')
        self._check_schedules(list(built.values()))
        return instances

    def _build(self, cls: type) -> Any:
        scope = self.scopes[cls] = self._container.build(cls)
        return scope.owner

    def _bind(self, scope: Scope) -> None:
        with self._runner.entered(scope):
            bind_marks(scope)
            check_hook(scope, 'on_load')
            check_hook(scope, 'on_destroy')
            for name, mark in _REPEATING_HOOKS.items():
                if has_hook(scope, name):
                    method = Method.of(scope, name)
                    if any(isinstance(other, Scheduled) for other in method.marks):
                        raise DeclarationError(f'{method} is a hook, so @Sched would run it twice. Rename it.')
                    mark.bind(method, scope)

    def _check_schedules(self, new: list[Scope]) -> None:
        for cls in filter(is_subsystem, (*self._container.classes.values(), *self.declared)):
            methods = [name for name, member in members_of(cls).items() if name in _REPEATING_HOOKS or marks_of(member)]
            self._task_names.update([cls.__name__, *(f'{cls.__name__}.{name}' for name in methods)])
        tasks = self._container.get(TickScheduler).all_tasks() + self._container.get(RenderScheduler).tasks()
        booting = not self._runner.manager.running  # then the tasks of plugins and services are new too
        check_targets([task for task in tasks if booting or task.scope in new], tasks, self._task_names)
