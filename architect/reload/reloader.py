"""`Reloader`: swaps a running game's code, and swaps it back if the new code is broken."""

import gc
import importlib
import logging
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

from ..base.errors import ServiceError, UsageError
from ..base.internal import internal
from ..base.runner import Runner
from ..base.scope import ErrorCollector
from ..base.stamps import Stamp
from ..core.assembly import Assembly
from ..core.config.conf import Conf
from ..core.config.keys import NETWORK_KEYS, WINDOW_KEYS
from ..core.discovery.boot import Source
from ..core.hooks import call_hook
from ..core.manager import SubsystemManager
from ..level import DataFiles
from ..level.parsed import ParsedFile
from ..persistent import rng
from . import notices
from .attributes import Constructors, SavedAttributes
from .modules import Modules, SourceFiles, loaded_modules, swap_modules
from .state import WorldState
from .translation import Untranslatable, definition
from .unloading import clear_caches, unload

log = logging.getLogger('architect')

_TRIAL_TICKS = 2  # so that a frame runs too
_NEED_A_RESTART = (
    *('TICK_RATE', 'SEED', 'ON_ERROR', 'COMPILE_QUERIES', 'SAVE_FILE', 'ADDRESS_LIMITS'),
    *(key.name for key in (*NETWORK_KEYS, *WINDOW_KEYS)),
)


@dataclass
class _Code:
    """One version of a project."""

    conf: Conf
    sources: Sequence[Source]
    modules: Modules
    files: Mapping[Path, ParsedFile] | None = None
    """Its data files as it read them, or None to read them from the disk."""


@dataclass
class _Game:
    """The state of a game, taken out of its manager."""

    world: WorldState
    conf_changes: dict[str, tuple[Any, Any]]
    """The keys that were set while it ran, each with the value in the file and the value that was set."""
    listed: set[str]
    running: dict[str, type]
    late_services: list[type]
    attributes: SavedAttributes = field(init=False)


class Reloader:
    """Reloads the code and the conf.py of a manager's project, and keeps the game's state.

    Make it before the manager starts. Raises `UsageError` if it is running already, or has no project folder.
    """

    def __init__(self, manager: SubsystemManager) -> None:
        if manager.running or manager.conf.path is None:
            raise UsageError(
                'A Reloader needs a manager that has a project folder, and has not started.\n'
                "  Pass the manager conf='path/to/project', and make the Reloader before start()."
            )
        self._manager, self._assembly, self._runner = manager, manager.get(Assembly), manager.get(Runner)
        self._provided, self._first_id = dict(self._assembly.replacements), manager.world.next_id
        self._restore_first_random = rng.capture_in_memory(manager)
        self._files = SourceFiles(manager.conf)
        self._constructors = self._watch_constructors()
        self._failing: set[str] = set()  # what has raised since the code was last replaced
        self._trial: _Trial | None = None
        self._is_behind = False
        manager.root_scope.own(self._runner.observe('error', self._on_error))
        manager.root_scope.own(self._runner.observe('tick', self._on_tick))

    @property
    @internal
    def is_behind(self) -> bool:
        """Whether the last reload failed, so that the files differ from the code that runs."""
        return self._is_behind

    def edits(self) -> dict[Path, Stamp]:
        """Returns the Python files that were changed, added or deleted since the last attempt to load them.

        Each maps to its modification time and size, or to None if it was deleted.
        """
        return self._files.edits(anywhere=self._is_behind)

    def reload(self) -> None:
        """Runs the project's present code from now on. Call it between ticks.

        If the new code can't be imported, can't boot or can't hold the world, this raises that error, and the old code
        goes on. The old code also comes back if the new code raises in its first two ticks. From the first reload on,
        errors in the game are logged, whatever `ON_ERROR` says.
        """
        manager = self._manager
        if not manager.running or manager.busy:
            raise UsageError('A reload needs a running manager, between ticks.\n  Use manager.between_ticks(...).')
        self._files.mark_read()
        self._is_behind = True
        parsed = files.parsed if (files := manager.built(DataFiles)) else None
        old = _Code(Conf(manager.conf), self._assembly.sources, loaded_modules(manager.conf), parsed)
        with self._runner.entered():
            game = self._take_game(old)
            new = self._import(old, game)
            startups = notices.startup_code(manager)
            work = notices.cancel_coroutines(manager)  # now, because their clean-up may set attributes
            game.attributes = SavedAttributes(manager, old.modules, self._constructors)
            try:
                self._boot(new, game)
            except Exception:
                self._go_back(old, game)
                raise
        self._trial = _Trial(old, game, manager.time.all_ticks + _TRIAL_TICKS, self._failing)
        self._failing, self._is_behind, self._runner.keeps_going = set(), False, True
        restarts = [name for name in _NEED_A_RESTART if new.conf.given.get(name) != manager.conf.given.get(name)]
        notices.warn(manager, restarts, work, startups)

    def _take_game(self, code: _Code) -> _Game:
        conf, assembly = self._manager.conf, self._assembly
        return _Game(
            WorldState(self._manager, code.modules),
            {name: (conf.given.get(name), conf[name]) for name in conf['HOT_RELOADABLE']},
            listed={cls.__name__ for cls in assembly.listed},
            running={cls.__name__: cls for cls in assembly.subsystems.scopes},
            late_services=self._constructors.late_services,
        )

    def _import(self, old: _Code, game: _Game) -> _Code:
        """Imports and checks the new code in a manager of its own, which never starts. A mistake disturbs nothing."""
        swap_modules(old.conf, {})
        try:
            conf = old.conf.read_again()
            sources = [_source_now(source, old.modules) for source in old.sources]
            trial = SubsystemManager(*sources, conf=conf, side=self._manager.side)
            trial.get(Assembly).register_components(trial.get(Assembly).scan())
            game.world.register_classes(trial, loaded_modules(conf))
            game.world.check(trial)
        except BaseException as error:
            swap_modules(old.conf, old.modules)
            if isinstance(error, SystemExit):
                raise UsageError('The new code called sys.exit() as it was imported.') from error
            raise
        return _Code(conf, sources, loaded_modules(conf))

    def _boot(self, code: _Code, game: _Game) -> None:
        """Replaces what the manager runs, and gives it the game's state."""
        manager, assembly, errors = self._manager, self._assembly, ErrorCollector()
        with manager.rebooting():
            unload(manager, {*code.modules, *game.world.modules, *loaded_modules(code.conf)}, self._provided, errors)
            swap_modules(code.conf, code.modules)
            clear_caches()
            self._report(errors)  # an on_destroy of the old code must not block the edit that fixes it
            self._begin_boot(code, game)
            contents = assembly.scan()
            game.world.register_classes(manager, code.modules)
            # A new subsystem starts in the running world. If another has gone, it may be that one under a new name.
            names = {cls.__name__ for cls in contents.classes}
            new = assembly.subsystems.ready_later = names - game.listed if names >= game.listed else set()
            try:
                assembly.build(contents)
            finally:
                assembly.subsystems.ready_later = ()
            self._repeat_additions(game)
        manager.PRELOADED.emit(manager)
        if files := manager.built(DataFiles):
            files.reuse(None)
        notices.cancel_restarted_work(manager)
        errors = ErrorCollector()
        game.world.restore(manager, errors)
        errors.raise_first()
        game.attributes.restore(manager, self._constructors)
        for cls, scope in list(assembly.subsystems.scopes.items()):
            if cls.__name__ in new and cls in assembly.listed:
                call_hook(scope, 'on_ready')
        assembly.call_on_load()
        manager.RELOADED.emit(manager)

    def _begin_boot(self, code: _Code, game: _Game) -> None:
        """Makes all as it was before the first boot, so that this one draws the same ids and random numbers."""
        manager = self._manager
        manager.conf.become(code.conf, but=_NEED_A_RESTART)
        for name, (written, value) in game.conf_changes.items():
            if name in manager.conf['HOT_RELOADABLE'] and code.conf.given.get(name) == written:
                manager.conf.set(name, value)
        self._assembly.sources = code.sources
        self._constructors = self._watch_constructors()
        self._restore_first_random()
        manager.world.set_next_id(self._first_id)
        if code.files is not None:
            manager.get(DataFiles).reuse(code.files)

    def _repeat_additions(self, game: _Game) -> None:
        """Adds and removes the subsystems that the game had added and removed while it ran, and builds its services."""
        subsystems, modules = self._assembly.subsystems, game.world.modules
        for name, cls in game.running.items():
            if name not in game.listed and all(name != other.__name__ for other in subsystems.declared):
                with suppress(Untranslatable):
                    self._manager.add_subsystem(definition(cls, modules))
        for cls in game.late_services:
            with suppress(Exception):  # it is gone, or needs the running world. Then its next use builds it
                self._constructors.late_services.append(type(self._manager.get(definition(cls, modules))))
        for cls in reversed(list(subsystems.scopes)):
            if cls.__name__ in game.listed - game.running.keys():
                with suppress(ServiceError):  # the new code depends on it
                    subsystems.remove(cls)

    def _go_back(self, code: _Code, game: _Game) -> None:
        self._is_behind = True
        try:
            self._boot(code, game)
        except Exception as error:
            error.add_note("The old code can't start again either, so the game has stopped.")
            self._manager.intact = False  # so that the half-built world is not saved
            self._manager.stop()
            raise

    def _watch_constructors(self) -> Constructors:
        constructors = Constructors(self._manager)
        self._assembly.container.on_built = constructors.note
        return constructors

    def _report(self, errors: ErrorCollector) -> None:
        try:
            errors.raise_first()
        except Exception as error:
            self._runner.report(error, 'Unloading the old code')

    def _on_error(self, error: BaseException, label: str) -> None:
        self._failing.add(label)
        if self._trial and label not in self._trial.failed_before:
            self._trial.has_failed = True

    def _on_tick(self) -> None:
        if self._trial and (self._trial.has_failed or self._manager.time.all_ticks >= self._trial.last_tick):
            self._manager.call_threadsafe(self._end_trial).add_done_callback(_log_failure)

    def _end_trial(self) -> None:
        trial, self._trial = self._trial, None
        if trial and trial.has_failed:
            self._go_back(trial.old, trial.game)
            log.warning('The new code failed as soon as it ran, so the old code is back.')
        del trial
        gc.collect()  # classes are cycles, and until they are freed their bases still list them as subclasses


@dataclass
class _Trial:
    """The first ticks of new code, and what is needed to undo them."""

    old: _Code
    game: _Game
    last_tick: int
    failed_before: set[str]
    has_failed: bool = False


def _source_now(source: Source, modules: Modules) -> Source:
    if isinstance(source, ModuleType):
        return sys.modules.get(source.__name__) or importlib.import_module(source.__name__)
    try:
        return definition(source, modules)  # type: ignore[no-any-return]
    except Untranslatable:
        raise UsageError(f'{source.__name__} was given to the manager, and is gone.\n  Restart the game.') from None


def _log_failure(ended: Any) -> None:
    if not ended.cancelled() and (error := ended.exception()) and not isinstance(error, UsageError):
        log.error('Going back to the old code failed.', exc_info=error)
