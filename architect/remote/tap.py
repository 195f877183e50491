"""`NetworkTap`: where a recording sees what comes in from the network, and where a replay supplies it.

A tap wraps each `Link`, so it deals in frames of bytes and knows no message. Anything else that differs from run to
run, such as real time or a secret, must go through `sample` before it affects the game.
"""

from collections.abc import Callable
from typing import Protocol, TypeVar

from .link import Link

T = TypeVar('T')


class NetworkTap(Protocol):
    """It is `RpcContext.tap`, which is None unless the manager is recorded or replayed."""

    @property
    def is_replay(self) -> bool: ...

    def sample(self, source: str, value: T, last: T = ...) -> T:
        """Notes a plain value, unless it equals `last`, and returns it. A replay returns the recorded one instead."""

    def on_accept(self, link: Link, *, trusted: bool) -> Link:
        """Returns the link that a server should use in place of a client's."""

    def on_connect(self, new_link: Callable[[], Link]) -> Callable[[], Link]:
        """Returns the function that a client should call in place of `new_link`."""

    def before_receive(self) -> None:
        """Called before a server reads its links. A replay accepts the recorded ones here."""
