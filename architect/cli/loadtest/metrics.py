"""Reads the workers' `/metrics` pages."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from http.client import HTTPException
from urllib.request import ProxyHandler, build_opener

import msgspec
from prometheus_client.parser import text_string_to_metric_families
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from ...host.network.lobby_client import encode_request
from ...host.network.proxies import describe_failure, is_local, proxy_for
from ...room import Unavailable

_SECONDS_TO_ANSWER = 10


@dataclass(frozen=True)
class ServerMetrics:
    """The metrics of all workers, added together."""

    samples: dict[str, float]
    buckets: dict[float, float]
    """For each upper bound in seconds, the number of ticks that took no longer."""

    def __getitem__(self, counter: str) -> int:
        return int(self.samples.get(f'architect_{counter}_total', 0))

    @property
    def ticks(self) -> int:
        return int(self.buckets.get(math.inf, 0))

    def since(self, earlier: ServerMetrics) -> ServerMetrics:
        return ServerMetrics(
            {name: value - earlier.samples.get(name, 0) for name, value in self.samples.items()},
            {bound: count - earlier.buckets.get(bound, 0) for bound, count in self.buckets.items()},
        )

    def tick_percentile(self, percent: float) -> float | None:
        """Interpolates a percentile within its bucket, as Prometheus does. It never exceeds the last finite bound."""
        rank, low, below = self.ticks * percent / 100, 0.0, 0.0
        for high, count in sorted(self.buckets.items()):
            if count >= rank > 0:
                return low if high == math.inf else low + (high - low) * (rank - below) / (count - below)
            low, below = high, count
        return None


def read_metrics(workers: Iterable[str], kind: str) -> ServerMetrics:
    """Fetches and adds the workers' metrics. Those that have a `kind` label count for that kind only."""
    samples, buckets = defaultdict[str, float](float), defaultdict[float, float](float)
    for url in workers:
        page = f'http{url.removeprefix("ws").rstrip("/")}/metrics'
        opener = build_opener(ProxyHandler({} if is_local(url) else None))
        try:
            with opener.open(page, timeout=_SECONDS_TO_ANSWER) as response:
                families = list(text_string_to_metric_families(response.read().decode()))
        except (OSError, HTTPException, ValueError) as error:
            raise Unavailable(f"Can't read {page}: {error}") from None
        for sample in (sample for family in families for sample in family.samples):
            if sample.labels.get('kind', kind) != kind:
                continue
            if sample.name == 'architect_tick_seconds_bucket':
                buckets[float(sample.labels['le'])] += sample.value
            else:
                samples[sample.name] += sample.value
    return ServerMetrics(samples, buckets)


class _Lobbies(msgspec.Struct):
    lobbies: list[str]


def cluster_urls(url: str) -> list[str]:
    """Returns the URLs of all the workers in the same cluster as `url`."""
    proxy = None
    try:
        proxy = proxy_for(url)
        with connect(f'{url.rstrip("/")}/lobby', proxy=proxy, max_size=None) as lobby:
            lobby.send(encode_request({'op': 'list'}))
            return msgspec.msgpack.decode(lobby.recv(_SECONDS_TO_ANSWER, decode=False), type=_Lobbies).lobbies
    except (OSError, ValueError, WebSocketException, msgspec.MsgspecError) as error:
        if proxy:
            raise Unavailable(describe_failure(url, proxy, error)) from None
        raise Unavailable(
            f'No room server answers at {url}: {error}\n'
            '  Start one with architect serve --rooms, and give the URL that it prints.'
        ) from None
