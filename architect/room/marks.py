"""`@RoomMethod`."""

from ..base.mark import F
from ..base.method import Method
from ..base.scope import Scope
from .switchboard import ForRooms, Switchboard


class _RoomMethod(ForRooms):
    def bind(self, method: Method, scope: Scope) -> None:
        scope.own(scope.get(Switchboard).contract.expose(method))


def RoomMethod(function: F, /) -> F:
    """Lets other rooms call a method, as `@Remote` lets clients. No client can reach it.

    A parameter annotated `FromRoom` gets the caller's address.
    """
    return _RoomMethod()(function)
