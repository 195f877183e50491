"""The inspector: a web page that shows, changes and rewinds a running game.

    with open_inspector(manager) as inspector:
        print(inspector.url)
        run_realtime(manager)

A request comes in on the I/O thread (`server.py`), and waits in its game's queue (`game.py`) until the game's thread is
between ticks. `entities.py` and `systems.py` answer the questions, and `edits.py` makes every change. `timeline.py`,
`logs.py`, `plots.py` and `watches.py` record what happens. `page/` holds the page itself.
"""

from .inspector import Inspector, open_inspector

__all__ = ['Inspector', 'open_inspector']
