"""Calls, events and state between a server and its clients.

    @SubsystemServer
    class Combat:
        @Remote
        def attack(self, caller: Caller, target: Entity) -> int: ...

    damage = client.get(Rpc).invoke('Combat.attack', slime)     # a Future

Nothing here touches a socket. A host hands over `Link`s, which carry frames; a `Connection` turns frames into
messages; `ServerSide` and `ClientSide` keep sessions; the `Endpoint` ticks them; `Rpc` is what a game calls.
"""

from ..component.owner import Avatar, Owner
from .caller import Audience, Caller
from .errors import CallTimeout, ConnectionLost, Refused, RemoteError
from .events import Connected, Disconnected, Dropped, Joined, Left, Resumed
from .link import Link, MemoryLink
from .marks import Authenticate, Remote
from .replication.interpolation import Interpolation
from .replication.replica import Replica
from .replication.replication import Replication
from .rpc import Rpc

__all__ = [
    'Audience',
    'Authenticate',
    'Avatar',
    'CallTimeout',
    'Caller',
    'Connected',
    'ConnectionLost',
    'Disconnected',
    'Dropped',
    'Interpolation',
    'Joined',
    'Left',
    'Link',
    'MemoryLink',
    'Owner',
    'Refused',
    'Remote',
    'RemoteError',
    'Replica',
    'Replication',
    'Resumed',
    'Rpc',
]
