"""Play a project in a window, alone or on a server."""

import argparse
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..base.errors import UsageError
from ..base.time import Time
from ..host import Display, Window
from . import launch
from .interrupts import INTERRUPTED
from .options import connect, whole_number
from .terminal import err

_PICTURE_FORMATS = ('.png', '.jpg', '.jpeg', '.bmp', '.tga')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--frames', metavar='N', type=whole_number, help='run N frames at full speed, then stop')
    parser.add_argument('--screenshot', metavar='FILE', help='at the end, save the last frame')
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument('--fullscreen', action='store_true', help='start in fullscreen')
    mode.add_argument('--windowed', action='store_true', help='start in a window, even if the game asks for fullscreen')
    launch.add_arguments(parser)
    connect.add_arguments(parser)


def execute(args: argparse.Namespace) -> int:
    connect.prepare(args)
    if args.screenshot is not None:
        if args.frames == 0:
            raise UsageError('--frames 0 draws nothing for --screenshot to save.\n  Ask for 1 or more.')
        _check_screenshot(Path(args.screenshot))
    is_client, last_frame = args.connect is not None, math.inf if args.frames is None else args.frames
    manager = launch.manager_for(args, 'client' if is_client else 'both')
    with manager.get(Window).opened() as window, _screenshot_after(window, manager.time, args.screenshot):
        if args.frames is None:
            _require_a_screen(manager.get(Display))
        with launch.started(manager, args, 'Playing', real_time=is_client or args.frames is None) as asked_to_stop:
            if args.fullscreen or args.windowed:
                window.fullscreen = args.fullscreen

            def is_over() -> bool:
                return asked_to_stop() or manager.time.frame >= last_frame

            if is_client:
                with connect.joined(manager, args) as has_ended:
                    window.run(until=lambda: has_ended() or is_over())
            elif args.frames is None:
                window.run(until=is_over)
            else:
                window.vsync = False  # for full speed
                while manager.running and not is_over():
                    window.frame(1 / manager.conf['FRAME_RATE'])  # a fixed time step, so that the run is repeatable
    return INTERRUPTED if asked_to_stop() and manager.time.frame < (args.frames or 0) else 0


@contextmanager
def _screenshot_after(window: Window, time: Time, path: str | None) -> Iterator[None]:
    """Saves a screenshot when the block ends, even with an error, if a frame has been drawn."""
    try:
        yield
    finally:
        if path is not None and time.frame:
            window.screenshot(path)
            err.print(f'Wrote the last frame to {path}.', style='dim')


def _check_screenshot(path: Path) -> None:
    """Checks the name before the run, so that a long run isn't lost to a mistyped name."""
    if path.suffix.lower() not in _PICTURE_FORMATS:
        raise UsageError(
            f'{str(path)!r} is not the name of an image file.\n  End it in one of {", ".join(_PICTURE_FORMATS)}.'
        )
    if not path.parent.is_dir():
        raise UsageError(f"Can't write the screenshot to {str(path)!r}: there is no such folder.\n  Make it first.")


def _require_a_screen(display: Display) -> None:
    """Raises `UsageError` if there is no screen. SDL would silently draw to memory, and the game would run unseen."""
    if display.driver in ('offscreen', 'dummy') and not os.environ.get('SDL_VIDEODRIVER'):
        raise UsageError(
            'There is no screen to open a window on.\n  To draw without one, add --frames N --screenshot FILE.'
        )
