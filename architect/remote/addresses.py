"""Budgets that all the clients at one network address share."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from ipaddress import IPv6Address, IPv6Network, ip_address
from typing import TypeVar

T = TypeVar('T')

_FIRST_SWEEP = 1024


def network_of(address: str) -> str:
    """Returns the key under which a `Link.address` is counted.

    The key is the host. For IPv6 it is the /64 network, because one machine may own all of that.
    """
    return _network_of_host(address.rpartition(':')[0]) or address


@lru_cache(maxsize=4096)
def _network_of_host(text: str) -> str | None:
    try:
        host = ip_address(text.strip('[]'))
    except ValueError:  # not an IP address, so it comes from another transport
        return None
    if isinstance(host, IPv6Address):
        return str(host.ipv4_mapped or IPv6Network((int(host), 64), strict=False))
    return str(host)


def choose_to_evict(networks: Mapping[T, str]) -> T | None:
    """Chooses an item to evict: the first one of the network that has the most. `networks` maps items to networks."""
    counts = Counter(networks.values())
    return max(networks, key=lambda item: counts[networks[item]], default=None)


class TimeDebts:
    """The seconds of work that each network owes. A debt shrinks as time passes, and is deleted once it is paid."""

    def __init__(self) -> None:
        self._paid_at: dict[str, float] = {}
        self._sweep_at = _FIRST_SWEEP

    def owed(self, network: str, now: float) -> float:
        return max(self._paid_at.get(network, now) - now, 0)

    def add(self, network: str, seconds: float, now: float, limit: float = math.inf) -> None:
        self._paid_at[network] = now + min(self.owed(network, now) + seconds, limit)
        if len(self._paid_at) >= self._sweep_at:
            self._paid_at = {each: paid_at for each, paid_at in self._paid_at.items() if paid_at > now}
            self._sweep_at = _FIRST_SWEEP + 2 * len(self._paid_at)
