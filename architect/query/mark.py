"""`@Query`."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Sized
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from ..base.errors import QueryError
from ..base.mark import Mark
from ..base.method import Method, Stage
from ..base.scope import Scope
from ..base.service import ConfKey, Service
from ..base.source import call_site
from ..base.spelling import checked_options
from ..component.info import component_info
from ..component.world import World
from .freezing import freeze_neighbors
from .inlined.method import inline
from .passes import batch_pass, pass_parameters, per_entity_pass
from .plan import Plan, make_plan
from .predicted import PredictedMark, Stepping
from .selecting import OrderBy, selector, stepped
from .terms import Kind, Term, parse

if TYPE_CHECKING:
    from .compiled.binding import CompiledMethod

log = logging.getLogger('architect')

Names = Iterable[str | type]


@dataclass(frozen=True, eq=False)
class BoundQuery:
    """One `@Query` method of a running manager: its name, its query, how it runs, and its matches."""

    label: str
    text: str
    mode: str
    matches: Sized
    inlining: str = ''
    """'inlined', or why a method that might have been is not."""


@Service
class Queries:
    """A manager's `@Query` methods, for tools such as `architect check`."""

    may_compile = ConfKey('COMPILE_QUERIES', True, lambda value: type(value) is bool, 'True or False')

    def __init__(self) -> None:
        self._bound: dict[BoundQuery, None] = {}

    @property
    def bound(self) -> list[BoundQuery]:
        """The queries, in the order in which they were bound."""
        return list(self._bound)

    def add(self, query: BoundQuery, scope: Scope) -> None:
        """Lists a query until its scope closes."""
        self._bound[query] = None
        scope.defer(lambda: self._bound.pop(query))

    @cached_property
    def compiles(self) -> bool:
        """Whether compiled queries run as native code. It warns once if Numba can't compile."""
        if self.may_compile and (problem := _numba_problem()):
            log.warning('%s, so compiled queries run as plain Python.\n  %s', *problem)
            return False
        return bool(self.may_compile)


def _numba_problem() -> tuple[str, str] | None:
    """Why Numba can't compile, and the fix."""
    try:
        from numba import config

        config.reload_config()  # type: ignore[no-untyped-call]
    except Exception as error:  # a NumPy that is too new gives ImportError, and a broken llvmlite OSError
        if isinstance(error, ModuleNotFoundError) and error.name == 'numba':
            return "Numba isn't installed", "Install the extra 'jit'."
        return f"Numba can't be imported ({error!r})", "Install the extra 'jit' again."
    if config.DISABLE_JIT:  # type: ignore[attr-defined]
        return 'NUMBA_DISABLE_JIT is set', 'Unset it to compile them.'
    return None


class Query(Mark):
    """Makes a method run once for each entity that matches a query, in ascending id.

        @Query('<Health, ?Shield, +Player, !Dead>')
        @Query(Health, optional=[Shield], having=[Player], without=[Dead])

    These two mean the same. One call of the method loops over all the matches, and is called a pass. Parameters named
    `entity`, `dt` and `event` are supplied by name. The others receive the components, in the query's order.

    - `order_by` sorts the matches by `'Component.field'`, by a list of those, or by a function.
    - `on` is for an event listener. It names the event's field that holds the one entity to visit, or is `'*'` for all.
    - `batch=True` runs the method once, with `Columns` of packed components.
    - `compiled=True` has Numba compile the per-entity method into a native loop. `parallel=True` then uses all cores.

    Raises `QueryError` if the query is invalid, or at boot if it doesn't fit the method.
    """

    stage = Stage.PASS

    @checked_options
    def __init__(
        self,
        *terms: str | type | Term,
        target: str | None = None,
        having: Names = (),
        without: Names = (),
        optional: Names = (),
        order_by: OrderBy = None,
        on: str | None = None,
        batch: bool = False,
        compiled: bool = False,
        parallel: bool = False,
    ) -> None:
        self.order_by, self.on, self.batch = order_by, on, batch
        self.compiled, self.parallel = compiled, parallel
        self.terms: list[Term] = []
        try:
            for term in terms if target is None else (target, *terms):
                self.terms += _as_terms(term)
            for kind, names in ((Kind.OPTIONAL, optional), (Kind.HAVING, having), (Kind.WITHOUT, without)):
                if isinstance(names, str) or not isinstance(names, Iterable):
                    raise QueryError(f'takes a list for {kind.name.lower()}=, not {names!r}.')
                self.terms += [Term(kind, name) for name in names]
            if not self.terms:
                raise QueryError("names no component.\n  Write, for example, @Query('<Health>').")
            if (batch or compiled) and (order_by is not None or on not in (None, '*')):
                nature = 'is a batch, which' if batch else 'is compiled, so it'
                raise QueryError(f"{nature} can't have order_by= or visit one entity with on=.")
            if batch and compiled:
                raise QueryError('has both batch=True and compiled=True.\n  A compiled body is written for one entity.')
            if parallel and not compiled:
                raise QueryError('has parallel=True, which needs compiled=True.')
        except QueryError as error:
            raise QueryError(f'@Query ({call_site()}) {error}') from None

    def __call__(self, function: Callable[..., Any]) -> Callable[..., None]:  # type: ignore[override]
        return super().__call__(function)

    def bind(self, method: Method, scope: Scope) -> None:
        if sum(isinstance(mark, Query) for mark in method.marks) > 1:
            raise QueryError(f'{method} has two queries.\n  Give each its own method, or use world.query.')
        method.require_plain()
        world = scope.get(World)
        plan = make_plan(method, world, self.terms, self.on, batch=self.batch, compiled=self.compiled)
        if _is_predicted(method):
            _check_predicted(plan, is_bulk=self.batch or self.compiled)
        compiled = self._compile(plan, world) if self.compiled else None
        bound = self._bind_batch(plan, world, compiled) if self.batch or compiled else self._bind_rows(plan, world)
        method.parameters = pass_parameters(plan)
        freeze_neighbors(method, world.index.freezer)
        scope.get(Queries).add(bound, scope)

    def _bind_rows(self, plan: Plan, world: World) -> BoundQuery:
        method = plan.method
        rows = world.index.acquire(plan.selection) if plan.selection else None
        if rows:
            method.scope.defer(lambda: world.index.release(rows))
        select = selector(plan, world, rows, self.order_by)
        is_selective = self.order_by or _reacts(plan) or _is_predicted(method)
        if rows and _is_predicted(method):
            select = stepped(select, rows, method.scope.get(Stepping), is_by_id=not (self.order_by or plan.on))
        inlines = bool(rows and not plan.on and method.scope.get(Queries).may_compile)
        inlining = ''
        if inlines:
            reason = inline(plan, method.call)
            inlining = f'a call for each entity, because {reason}' if isinstance(reason, str) else 'inlined'
        every_row = None if is_selective else rows
        method.wrap(partial(per_entity_pass, plan, select, inlines=inlines, every_row=every_row), self.stage)
        mode, matches = ('per entity', rows.by_entity) if rows else ('once', ())
        return BoundQuery(method.label, str(plan), mode, matches, inlining)

    def _compile(self, plan: Plan, world: World) -> CompiledMethod | None:
        """Returns None if the method must run as plain Python."""
        if not plan.method.scope.get(Queries).compiles:
            return None
        from .compiled.binding import CompiledMethod  # Numba loads only if it is used

        compiled = CompiledMethod(plan, world, parallel=self.parallel)
        return compiled if compiled.boot() else None

    def _bind_batch(self, plan: Plan, world: World, compiled: CompiledMethod | None) -> BoundQuery:
        from ..component.packed.batch import Batch  # NumPy loads only if it is used

        assert plan.selection is not None
        batch = Batch(world.index, *plan.selection)
        plan.method.scope.own(world.index.watch(batch))
        make_pass = partial(compiled.make_pass, batch) if compiled else partial(batch_pass, plan, batch.run)
        plan.method.wrap(make_pass, self.stage)
        return BoundQuery(plan.method.label, str(plan), 'compiled' if compiled else 'batch', batch)


def _is_predicted(method: Method) -> bool:
    return any(isinstance(mark, PredictedMark) for mark in method.marks)


def _check_predicted(plan: Plan, *, is_bulk: bool) -> None:
    if is_bulk or _reacts(plan):
        raise QueryError(
            f"{plan.method} is @Predicted, so it can't be a batch, be compiled, or ask what was added or changed.\n"
            '  Such a pass has no way to run again for one entity.'
        )
    is_shared = getattr(plan.method.scope.owner, '__subsystem__', None) == 'both'
    for info in (component_info(term.component) for term in plan.terms if term.is_required):
        if is_shared and not info.replicate:
            plan.method.warn(
                f"is @Predicted, but a client doesn't get the {info.name} that it needs.\n"
                "  Give that component replicate=True or replicate='owner'."
            )


def _reacts(plan: Plan) -> bool:
    return bool(plan.classes(Kind.ADDED) or plan.classes(Kind.CHANGED))


def _as_terms(term: object) -> list[Term]:
    if isinstance(term, str):
        return parse(term)
    if isinstance(term, Term | type):
        return [term if isinstance(term, Term) else Term(Kind.READ, term)]
    fix = "Write @Query('<Health, Transform>') or @Query(Health, Transform). A parameter named 'entity' gets the id."
    raise QueryError(f"takes text such as '<Health>' or component classes, not {term!r}.\n  {fix}")
