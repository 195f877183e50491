"""A client written from docs/protocol.md alone. It imports nothing of Architect's."""

import msgspec
from websockets.sync.client import connect


class Bye(Exception):
    """Its arguments are the code and the message."""


class CallFailed(Exception):
    """Its arguments are the code and the message."""


class PlainClient:
    def __init__(self):
        self.token = self.entity = None
        self.world = {}
        self._last_id = 0

    def open(self, url, credentials=None):
        """Logs in, or resumes where it has a token."""
        self.socket = connect(url, proxy=None).__enter__()
        self._inbox = []
        self._send('hello', 1, None, credentials, self.token)
        _, self.id, self.token, self.resumed, self.facts = self.wait_for('welcome')[:5]

    def invoke(self, name, *args, **kwargs):
        self._last_id += 1
        self._send('call', self._last_id, name, args, kwargs)
        op, call_id, *rest = self.wait_for('result', 'error')
        assert call_id == self._last_id
        if op == 'error':
            raise CallFailed(*rest[:2])
        return rest[0]

    def wait_for(self, *ops):
        while True:
            while not self._inbox:
                self._inbox = msgspec.msgpack.decode(self.socket.recv(timeout=20))
            message = self._inbox.pop(0)
            if message[0] == 'state':
                self._apply(message[1])
            elif message[0] == 'entity':
                self.entity = message[1]
            elif message[0] == 'bye':
                self.socket.close()
                raise Bye(*message[1:3])
            if message[0] in ops:
                return message

    def _send(self, *message):
        self.socket.send(msgspec.msgpack.encode([message]))

    def _apply(self, state):
        if state.get('reset'):
            self.world.clear()
        for entity, components in state.get('entities', ()):
            held = self.world.setdefault(entity, {})
            for name, fields in components.items():
                if fields is None:
                    held.pop(name, None)
                else:
                    held.setdefault(name, {}).update(fields)
        for entity in state.get('gone', ()):
            self.world.pop(entity, None)
