import json
import time
from contextlib import ExitStack
from itertools import count

import pytest
from websockets.sync.client import connect

from architect import SubsystemManager
from architect.inspector import open_inspector


class Script:
    """A client of the protocol. With a manager, it also plays the host, and lets the game answer without ticking."""

    def __init__(self, socket, manager):
        self.socket, self.manager, self.pushes, self.ids = socket, manager, [], count(1)

    def __call__(self, op, **arguments):
        reply = self.exchange(op, **arguments)
        assert 'error' not in reply, reply
        return reply['result']

    def error(self, op, **arguments):
        """The code and the message of a request that must fail."""
        return '{code}: {message}'.format(**self.exchange(op, **arguments)['error'])

    def exchange(self, op, **arguments):
        self.send(op, **arguments)
        while 'push' in (reply := self.receive()):
            self.pushes.append(reply)
        return reply

    def send(self, op, **arguments):
        self.socket.send(json.dumps({'id': next(self.ids), 'op': op, **arguments}))

    def receive(self):
        deadline = time.monotonic() + 60
        while True:
            if self.manager and self.manager.running:
                self.manager.advance(0)
            try:
                return json.loads(self.socket.recv(0.001))
            except TimeoutError:
                assert time.monotonic() < deadline

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.002)

    def fields(self, entity, component):
        (found,) = (each for each in self('entity', entity=entity)['components'] if each['name'] == component)
        return {field['name']: field for field in found['fields']}


@pytest.fixture
def script():
    """`script(url)` connects to an inspector."""
    with ExitStack() as stack:
        yield lambda url, manager=None, **options: Script(
            stack.enter_context(connect(url.replace('http', 'ws', 1), proxy=None, max_size=None, **options)), manager
        )


@pytest.fixture
def inspected(script):
    """Starts a game under an inspector, and returns the manager and a connected script."""
    with ExitStack() as stack:

        def start(*sources, **options):
            manager = stack.enter_context(SubsystemManager(*sources, **options))
            inspector = open_inspector(manager)
            ask = script(inspector.url, manager)
            ask.inspector = inspector
            ask('status')
            return manager, ask

        yield start
