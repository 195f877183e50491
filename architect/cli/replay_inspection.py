"""`architect replay --inspect`: a recording under the inspector.

A checkpoint can show an earlier tick, but it lacks coroutines and held keys, so going on from one would not be exact.
Instead the recording is then run again from its start, in a new manager, up to that tick.
"""

import argparse
from collections.abc import Callable
from contextlib import ExitStack

from ..base.runner import Runner
from ..inspector import Inspector
from ..inspector.edits import Edits
from ..replay.replayer import Replayer
from .errors import report
from .terminal import counted, err, out


class InspectedReplay:
    def __init__(self, args: argparse.Namespace, inspector: Inspector, asked_to_stop: Callable[[], bool]) -> None:
        self._args, self._inspector, self._asked_to_stop = args, inspector, asked_to_stop
        self._ticks_at: dict[int, int] = {}  # for each tick of game time, the count that includes paused ticks
        self._rewound_to: int | None = None
        self._has_failed = False

    def run(self) -> int:
        """Returns the exit status, when a stop is requested or the window is closed."""
        with ExitStack() as stack:
            replayer = self._start(stack)
            replayer.manager.pace.hold()
            err.print('The replay is paused at its start. Go on from the inspector. Ctrl-C stops it.', style='dim')
            while self._play(replayer):
                old, steps = replayer.manager.pace, replayer.manager.pace.steps_left
                target, held, speed = self._rewound_to or 0, old.held, old.speed
                replayer = self._start(stack)
                pace = replayer.manager.pace
                while replayer.ticks < target and not (replayer.is_over or self._asked_to_stop()):
                    pace.held = False  # a watch may pause it on the way
                    replayer.play(to_tick=target, until=lambda: pace.held or self._asked_to_stop())  # noqa: B023
                pace.hold()
                pace.step(steps)
                pace.held, pace.speed = held, speed
        return int(self._has_failed)

    def _start(self, stack: ExitStack) -> Replayer:
        with stack.pop_all():  # the old manager stops once it has been replaced, so the page sees no end
            replayer = stack.enter_context(Replayer(self._args.file, self._args.project, window=self._args.window))
            manager = replayer.manager
            manager.get(Edits).no_rewind = self._rewound_to = None
            self._inspector.add_replay(manager, self._on_rewind)
        manager.get(Runner).observe('tick', lambda: self._ticks_at.update({manager.time.tick: replayer.ticks}))
        replayer.boot()
        return replayer

    def _play(self, replayer: Replayer) -> bool:
        """Plays, and stays open after the end. Returns whether it should go on from an earlier tick."""
        pace = replayer.manager.pace

        def is_interrupted() -> bool:
            return self._rewound_to is not None or self._asked_to_stop()

        def goes_on() -> bool:
            return self._rewound_to is not None and (not pace.held or pace.steps_left > 0)

        try:
            replayer.play(paced=True, until=is_interrupted)
        except Exception as error:
            self._has_failed = True
            replayer.manager.get(Runner).tell_observers(error, 'The replay')
            replayer.manager.intact = True  # so that the inspector answers, and shows the world as the error left it
            report(error, full=self._args.traceback)
        else:
            if replayer.is_over:
                out.print(f'Replayed {counted(replayer.ticks, "tick")}. Every tick agrees.')
        replayer.stay_open(lambda: goes_on() or self._asked_to_stop())
        return goes_on() and not self._asked_to_stop()

    def _on_rewind(self, tick: int) -> None:
        self._rewound_to = self._ticks_at.get(tick, 0)
