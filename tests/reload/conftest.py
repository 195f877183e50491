import sys
import textwrap
from contextlib import ExitStack

import pytest

from architect import SubsystemManager
from architect.reload import Reloader


class Project:
    """A project on disk, which a test edits. Each module gets `from architect import *`."""

    def __init__(self, folder, stack):
        self.folder, self.stack = folder, stack

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        head = 'from architect import *\n' if name.endswith('.py') and name != 'conf.py' else ''
        path.write_text(head + textwrap.dedent(text), 'utf-8')

    def edit(self, old, new, name='game.py'):
        text = (self.folder / name).read_text('utf-8')
        assert old in text
        (self.folder / name).write_text(text.replace(old, new), 'utf-8')

    def start(self, game=None, conf='', side='both'):
        if game is not None:
            self.write('game.py', game)
            self.write('conf.py', f"MOD_MODULES = ['game']\n{conf}\n")
        self.manager = SubsystemManager(conf=self.folder, side=side)
        self.reloader = Reloader(self.manager)
        return self.stack.enter_context(self.manager)

    def reload(self, *edit):
        if edit:
            self.edit(*edit)
        self.reloader.reload()

    def all(self, name):
        world = self.manager.world
        return [component for _, component in world.query(world.components[name])]


@pytest.fixture
def project(project, monkeypatch):
    monkeypatch.setattr(sys, 'dont_write_bytecode', False)
    with ExitStack() as stack:
        yield Project(project({}, name='reloaded'), stack)
