"""`FairShare`: how the connections from one address share the time of the game's thread."""

import logging
import math
from functools import lru_cache
from time import perf_counter

from .addresses import TimeDebts

log = logging.getLogger('architect')

SECONDS_PER_VALUE = 1e-6
"""The rough time to decode and check one value. A frame has at most one value for each byte."""

_LIGHT_LOAD = 0.1
"""A connection that uses at most this fraction of the time never waits, unless the ticks are late."""
_FREE_DEBT_SECONDS = 0.5
_MAX_DEBT_SECONDS = 4.5
_TOLERANCE = 0.004
"""At the maximum debt, this leaves a connection about one millisecond in each second."""


class FairShare:
    """One connection's share of its address's time budget. The address may use the fraction `load` of the time.

    Within the budget, nothing waits. Over it, costly connections wait first, so players who share an address with a
    flood can still play. The longer a connection has waited, the more debt it tolerates, so none starves.
    """

    seconds_between_charges = 0.0002
    """Charging each small message separately would add a third to its cost."""

    def __init__(self, debts: TimeDebts, network: str, load: float) -> None:
        self._debts, self._network, self._load = debts, network, load
        self._recent_cost = self._charged_at = 0.0
        self._waiting_since = math.inf

    def allows(self, frame_bytes: int, *, is_late: bool = True) -> bool:
        """Whether the connection may handle a frame of this size now. `is_late` says whether the ticks are late."""
        now = perf_counter()
        if (debt := self._debts.owed(self._network, now) - _FREE_DEBT_SECONDS) > 0:
            self._waiting_since = min(self._waiting_since, now)
            cost = self._recent_cost + frame_bytes * SECONDS_PER_VALUE
            waited = now - self._waiting_since
            if (is_late or cost > _LIGHT_LOAD) and debt * cost > _TOLERANCE * (1 + waited):
                if waited > 1:
                    _warn_once(self._network)
                return False
        self._waiting_since = math.inf
        return True

    def charge(self, seconds: float) -> None:
        now = perf_counter()
        self._recent_cost = self._recent_cost * math.exp(self._charged_at - now) + seconds
        self._charged_at = now
        self._debts.add(self._network, seconds / self._load, now, _MAX_DEBT_SECONDS)


@lru_cache(maxsize=1024)
def _warn_once(network: str) -> None:
    log.warning("Messages from %s are waiting, because they take more time than 'load' in ADDRESS_LIMITS.", network)
