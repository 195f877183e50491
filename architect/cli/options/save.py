"""`--save`, `--slot` and `--autosave`: resume from a file, autosave to it, and save on exit."""

from __future__ import annotations

import argparse
import math
from collections.abc import Iterator
from contextlib import contextmanager

from ...base.errors import UsageError
from ...core.manager import SubsystemManager
from ...persistent import Store, autosave, save_path
from ...persistent.lock import playing_from
from ...persistent.store import DEFAULT_SLOT
from ...sched.future import Future
from ..terminal import err
from . import Option

_AUTOSAVE = 60.0


class SaveOption(Option):
    single_world_only = {
        'slot': 'Each room is saved under its address. For another set of rooms, give --save another file.',
        'autosave': "Set each kind's save_seconds in ROOMS.",
    }

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument('--save', metavar='FILE', help='resume from this file, autosave to it, and save on exit')
        parser.add_argument('--slot', metavar='NAME', default=DEFAULT_SLOT, help='the slot of that file to use')
        parser.add_argument('--autosave', metavar='SECONDS', type=_seconds, help='how often (default: 60; 0 for never)')

    def check(self, args: argparse.Namespace) -> None:
        """Rejects the other two without `--save`, because the player would believe that the game is being saved."""
        for option, is_unused in ('slot', args.slot == DEFAULT_SLOT), ('autosave', not args.autosave):
            if args.save is None and not is_unused:
                raise UsageError(f'--{option} has no effect on its own.\n  Name the file with --save FILE.')

    def conf_overrides(self, args: argparse.Namespace) -> dict[str, object]:
        """`--save` takes the place of `SAVE_FILE`, so the game's own `Store` is in the same file."""
        return {} if args.save is None else {'SAVE_FILE': save_path(args.save).absolute()}

    @contextmanager
    def after_boot(self, manager: SubsystemManager, args: argparse.Namespace) -> Iterator[None]:
        """Loads the save. If the block ends without an error, it stops the manager, and saves after `STOPPING`.

        After an error the world may be half ticked, so the last autosave is kept instead.
        """
        if args.save is None:
            yield
            return
        last_save: list[Future[None]] = []

        def on_stopping(manager: SubsystemManager) -> None:
            if manager.intact:
                last_save.append(manager.between_ticks(lambda: store.save(manager, args.slot)))

        store = manager.get(Store)
        if store.path != self.conf_overrides(args)['SAVE_FILE']:
            raise UsageError(f'The game provides a Store of its own, in {store.path}, so it takes no --save.')
        with playing_from(store.path):
            if store.has_slot(args.slot):
                store.load(manager, args.slot)
                err.print(f'Resumed {args.save} at tick {manager.time.tick:,}.', style='dim')
            handles = [manager.STOPPING.on(on_stopping)]
            if seconds := _AUTOSAVE if args.autosave is None else args.autosave:
                handles.append(autosave(manager, store, seconds, args.slot))
            try:
                yield
                manager.stop()
            finally:
                for handle in handles:
                    handle.cancel()
            for save in last_save:
                save.result()
                err.print(f'Saved {args.save} at tick {manager.time.tick:,}.', style='dim')


def _seconds(text: str) -> float:
    try:
        if 0 <= (seconds := float(text)) < math.inf:
            return seconds
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f'must be 0 or more seconds, not {text!r}')
