"""`Lag`: the settings of a simulated slow network."""

import dataclasses

from ...base.errors import UsageError
from ...base.time import checked_amount

_MAX_DELAY = 2.0
"""The most latency or jitter. With more, the default timeouts would end every login."""
_MAX_LOSS = 0.5


@dataclasses.dataclass(frozen=True, kw_only=True)
class Lag:
    """A slow network to simulate on real sockets, for the `lag=` of `listen` and `join`.

    Raises `UsageError` unless `latency` and `jitter` are from 0 to 2, and `loss` is from 0 to 0.5.
    """

    latency: float = 0.0
    """The seconds that are added to the round trip, half of them each way."""
    jitter: float = 0.0
    """Each round trip is longer or shorter by a random time, up to this many seconds."""
    loss: float = 0.0
    """The fraction of packets that are lost. As in TCP, such a packet comes late, and delays those behind it."""

    def __post_init__(self) -> None:
        for name, most, example in (
            ('latency', _MAX_DELAY, 'It is in seconds: for 150 ms, write 0.15.'),
            ('jitter', _MAX_DELAY, 'It is in seconds: for 20 ms, write 0.02.'),
            ('loss', _MAX_LOSS, 'It is a fraction: for 2%, write 0.02.'),
        ):
            if checked_amount(value := getattr(self, name), name) > most:
                raise UsageError(f'{name} must be at most {most:g}, not {value!r}.\n  {example}')


def checked_lag(lag: Lag | None) -> Lag | None:
    """Returns the `lag=` argument, or None if it would delay nothing."""
    if not isinstance(lag, Lag | None):
        raise UsageError(f'lag= takes a Lag, not {lag!r}.\n  For a round trip of 150 ms, write Lag(latency=0.15).')
    return None if lag == Lag() else lag
