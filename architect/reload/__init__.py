"""Reloading a running game's code. `architect run --watch` does it whenever a file is saved.

    reloader = Reloader(manager)       # before the manager starts
    ...
    reloader.reload()                  # between two ticks

A reload is a save, a boot of the new code and a load, all within the same manager. So the window, the connections and
the clock stay. Read `reloader.py` first. `modules.py` imports the project again, and `unloading.py` takes the old code
out of the manager. `state.py` carries the world across, and `attributes.py` the subsystems' attributes. Both use
`translation.py` for the values that a save can't hold.
"""

from .reloader import Reloader

__all__ = ['Reloader']
