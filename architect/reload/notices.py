"""What a reload can't keep or apply, and the warnings that say so."""

import logging
from collections.abc import Collection, Iterable, Mapping, Sequence

from ..base.runner import Runner
from ..base.scope import Scope
from ..core.hooks import has_hook
from ..core.manager import SubsystemManager
from ..query.source import codes_in
from ..sched.coroutines import Coroutines

log = logging.getLogger('architect')


def cancel_coroutines(manager: SubsystemManager) -> set[str]:
    """Returns their names and those of the timers, except for what an `on_load` would start again."""
    coroutines = manager.get(Coroutines)
    cancelled = coroutines.owners()
    coroutines.cancel_all()  # and with them the timers that they wait for
    return _without_on_load([*cancelled, *manager.tick_sched.game_timers.owners()])


def _without_on_load(work: Iterable[tuple[str, Sequence[Scope]]]) -> set[str]:
    return {name for name, scopes in work if not any(has_hook(scope, 'on_load') for scope in scopes)}


def cancel_restarted_work(manager: SubsystemManager) -> None:
    """An `on_load` expects its owner's timers and coroutines to be gone. The others, from the new boot, go on."""
    restarting = {scope for scope in manager.get(Runner).scopes.values() if has_hook(scope, 'on_load')}
    manager.get(Coroutines).cancel_all(restarting)
    manager.tick_sched.game_timers.cancel_all(restarting)


def startup_code(manager: SubsystemManager) -> dict[str, object]:
    """What the `on_ready` of each subsystem does, in a form that ignores its line numbers."""
    found: dict[str, object] = {}
    for subsystem in manager.subsystems:
        if code := getattr(getattr(type(subsystem), 'on_ready', None), '__code__', None):
            found[type(subsystem).__name__] = [
                (each.co_code, each.co_names, [value for value in each.co_consts if type(value) is not type(code)])
                for each in codes_in(code)
            ]
    return found


def warn(manager: SubsystemManager, keys: Collection[str], work: set[str], startups: Mapping[str, object]) -> None:
    """`keys` need a restart. `work` and `startups` are from before the reload."""
    if keys:
        log.warning('Restart the game to apply the change to %s.', ', '.join(keys))
    running = [*manager.get(Coroutines).owners(), *manager.tick_sched.game_timers.owners()]
    if lost := sorted(work - _without_on_load(running)):
        log.warning('The reload cancelled %s.\n  To start such work again, give its owner an on_load.', ', '.join(lost))
    for name, code in startup_code(manager).items():
        if startups.get(name, code) != code:
            log.warning('%s.on_ready has changed. To see what it now spawns, reset or restart the game.', name)
