"""Recording a run, and running it again.

    with record(manager, 'bug.rec'), manager:
        run_realtime(manager)

    replay('bug.rec', 'path/to/project')       # raises ReplayMismatch if a tick differs

A game repeats, given the same seed and the same things from outside. So a recording holds those things, in two forms:

- A *step* is something that the host does to the manager: a tick, a frame, a window's event, an edit or a load. The
  `Recorder` (recorder.py) writes each one down, and the `Replayer` (replayer.py) does it again.
- A *reading* is something that the game reads during a step: a link's frame, an offload's result or a row of a `Store`.
  It goes through the `Tap` (tap.py), which network.py, offloads.py and stores.py connect to those sources.

Each tick also holds the changes to the world (tables.py), for the replayer to compare. format.py has the file.
"""

from .errors import RecordingError, ReplayMismatch
from .recorder import Recorder, record
from .replayer import ReplayResult, replay

__all__ = ['Recorder', 'RecordingError', 'ReplayMismatch', 'ReplayResult', 'record', 'replay']
