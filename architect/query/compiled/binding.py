"""A kernel, tied to one manager's subsystem and world."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import Any

from ...base.method import Call
from ...base.time import Time
from ...component.batch import Batch
from ...component.info import component_info
from ...component.world import World
from ..plan import Plan
from .kernel import Kernel
from .translate import DESPAWN, DESPAWN_LATER, NoSource, translate

log = logging.getLogger('architect')


def compiled_pass(plan: Plan, world: World, *, parallel: bool) -> Callable[[Batch], Call] | None:
    """Compiles the method, unless this process has. What it gives makes the pass for a `Batch`.

    None where the method has no source to compile.
    """
    method = plan.method
    singletons = [cls for cls in plan.arguments.values() if isinstance(cls, type) and component_info(cls).singleton]

    def roots() -> dict[Any, Any]:
        return {'self': method.scope.owner, **{cls: world.singleton(cls) for cls in singletons}}

    kernels = vars(method.function).setdefault('__kernels__', {})
    key = type(method.scope.owner), *plan.arguments.values()
    if key not in kernels:
        try:
            program = translate(plan, roots())
        except NoSource as error:
            log.warning("%s runs as plain Python, because the source of %s can't be found.", method.label, error)
            return None
        if parallel and program.draws:
            raise program.error(
                str(method), 'draws random numbers, whose order two threads would mix.', 'Drop parallel=True.'
            )
        kernels[key] = Kernel(program, parallel=parallel)
    kernel: Kernel = kernels[key]
    sources = [(world.index.store(cls), component_info(cls).fields.index(name)) for cls, name in kernel.columns]
    time = method.scope.get(Time)

    def make_pass(batch: Batch) -> Call:
        def run(dt: float | None = None) -> None:
            outcome = []

            def body(ids: Any, *columns: object) -> None:
                arrays = [pool.borrow(column) for pool, column in sources]
                outcome.append((ids, kernel.run(roots(), ids, time.dt if dt is None else dt, arrays)))

            batch.run(method.label, body)
            for ids, fates in outcome if kernel.despawns else ():
                for entity in ids[fates == DESPAWN_LATER].tolist():
                    world.despawn_later(entity)
                world.despawn_many(ids[fates & DESPAWN != 0])

        return run

    return make_pass
