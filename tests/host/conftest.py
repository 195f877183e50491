from contextlib import ExitStack

import pytest

from architect import SubsystemManager
from architect.host import open_window


@pytest.fixture
def play(monkeypatch):
    """`play(*sources, **conf)` gives a manager and its window, 100 by 100 pixels, on SDL's dummy devices."""
    monkeypatch.setenv('SDL_VIDEODRIVER', 'dummy')
    monkeypatch.setenv('SDL_AUDIODRIVER', 'dummy')
    with ExitStack() as stack:

        def start(*sources, side='both', **conf):
            conf = {'WINDOW_SIZE': (100, 100), 'PLUGINS': ['$vendor.appearance'], **conf}
            manager = SubsystemManager(*sources, conf=conf, side=side)
            return manager, stack.enter_context(open_window(manager))

        yield start
