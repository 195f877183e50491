"""Calls, events and state between a server and its clients.

    @SubsystemServer
    class Combat:
        @Remote
        def attack(self, caller: Caller, target: Entity) -> int: ...

    damage = client.get(Rpc).invoke('Combat.attack', slime)     # a Future

A call with `rpc.call` or `rpc.invoke` takes these steps:

1. `Rpc.call` (rpc.py) has `Contract.encode_call` (contract.py) check and encode the arguments. `Connection.send`
   (connection.py) queues the message.
2. At the end of the client's tick, `Endpoint._send` (endpoint.py) calls `ClientSide.send` (client.py).
   `Connection.flush` joins the queued messages into frames (wire.py), and passes them to a `Link` (link.py).
3. At the start of the server's tick, `Endpoint._receive` calls `ServerSide.receive` (server.py). It reads each
   player's messages through a `MeteredInbox` (inbox.py), which limits their rate.
4. `Connection.handle` gets the method's `Handler` from `Contract.handler`. `@Remote` (marks.py) put it there at boot.
5. `Handler.run` (handler.py) decodes the arguments with its `Signature` (signature.py), adds the `Caller`, and calls
   the method.
6. For `invoke`, the result returns over the same link, and `Connection._on_reply` completes the future.

Nothing here touches a socket: `architect.host.network` provides the links. logins.py turns a new link into a player,
`replication` copies components to the clients, and `prediction` runs a client's own entities ahead of those copies.
"""

from ..base.patchable import Patchable
from ..component.owner import Avatar, Owner
from ..query.predicted import Predicted
from ..query.prediction import Prediction
from .caller import Audience, Caller
from .errors import CallTimeout, ConnectionLost, Refused, RemoteError
from .events import Connected, Disconnected, Dropped, Joined, Left, Resumed
from .link import Link, MemoryLink
from .marks import Authenticate, Remote
from .prediction.lag import LagCompensation
from .replication.interpolation import Interpolation
from .replication.replica import Replica
from .replication.replication import Replication
from .rpc import Rpc
from .timing import Timing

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
    'LagCompensation',
    'Left',
    'Link',
    'MemoryLink',
    'Owner',
    'Patchable',
    'Predicted',
    'Prediction',
    'Refused',
    'Remote',
    'RemoteError',
    'Replica',
    'Replication',
    'Resumed',
    'Rpc',
    'Timing',
]
