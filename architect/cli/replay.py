"""Run a recording again with the code that is there now, and report the first difference."""

import argparse
from collections.abc import Callable

from .interrupts import INTERRUPTED, stop_signals
from .options import add_project, inspect
from .terminal import as_text, counted, err, out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('file', metavar='FILE', help='a file that --record wrote')
    add_project(parser)
    parser.add_argument('--window', action='store_true', help='show it in a window, at the recorded pace')
    inspect.InspectOption().add_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    with stop_signals() as asked_to_stop, inspect.serving(args) as inspector:
        if inspector is None:
            return _replay(args, asked_to_stop)
        from .replay_inspection import InspectedReplay

        return InspectedReplay(args, inspector, asked_to_stop).run()


def _replay(args: argparse.Namespace, asked_to_stop: Callable[[], bool]) -> int:
    from ..replay.replayer import Replayer  # it is imported only if it is needed

    with Replayer(args.file, args.project, window=args.window) as replayer:
        header, conf = replayer.header, replayer.manager.conf
        game = as_text(f'{header.name} {header.version}')
        pace = 'the recorded pace' if args.window else 'full speed'
        err.print(f'Replaying {game} with seed {header.seed}, at {pace}.', style='dim')
        if header.name != conf['MOD_NAME']:
            err.print(f'The project is {conf["MOD_NAME"]}. Is this the right folder?', style='yellow')
        replayer.boot()
        if replayer.adds_frames:
            err.print('It was recorded without a window, so what a frame changes will differ.', style='yellow')
        replayer.play(until=asked_to_stop, paced=args.window)
        if not replayer.is_over:
            err.print(f'Stopped after {counted(replayer.ticks, "tick")}, which agreed.', style='dim')
            return INTERRUPTED if asked_to_stop() else 0
    if replayer.recorded_error is not None:
        err.print(f'The recorded run ended with {as_text(replayer.recorded_error)}', style='yellow')
        err.print('The replay did not.', style='yellow')
    elif not replayer.is_complete:
        err.print('The recording has no end, so its run was killed or is still going.', style='yellow')
    out.print(f'Replayed {counted(replayer.ticks, "tick")}. Every tick agrees.')
    return 0
