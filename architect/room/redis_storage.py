"""`RedisStorage`: the directory's database for many processes.

Maps are hashes, written with WATCH and MULTI. Leases are keys that expire. Each worker's messages are a list.
"""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar
from urllib.parse import parse_qs, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from ..base.errors import UsageError
from ..remote.room_errors import Unavailable
from .storage import StorageTransaction

T = TypeVar('T')

_TIMEOUT_SECONDS = 2.0
_MESSAGE_TTL_SECONDS = 60  # so that a dead worker's messages don't stay forever
_MAX_TRIES = 40
_BACKOFF_SECONDS = 0.001
_FAIL_FAST_SECONDS = 0.25
_jitter = random.Random()


def open_client(url: str) -> Any:
    """Returns a redis-py client that has timeouts, never resends a command, and checks a TLS server's host name."""
    try:
        # Redis-py 5 checks the name only on request, and rejects that request if the URL turns all checks off.
        tls = {'ssl_check_hostname': parse_qs(urlsplit(url).query).get('ssl_cert_reqs') != ['none']}
        return redis.Redis.from_url(
            url,
            socket_timeout=_TIMEOUT_SECONDS,
            socket_connect_timeout=_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 0),  # a message that was sent again could run twice
            **(tls if url.startswith('rediss://') else {}),
        )
    except ValueError as error:
        raise UsageError(f"{error}\n  A Redis URL looks like 'redis://127.0.0.1:6379'.") from None


class RedisStorage:
    """A `Storage` on Redis. `prefix` separates the games that share a server."""

    def __init__(self, url: str, prefix: str) -> None:
        self._prefix = f'{prefix}:'
        self._redis = open_client(url)
        self._breaker = _CircuitBreaker()

    def transact(self, work: Callable[[StorageTransaction], T]) -> T:
        with _as_unavailable(), self._breaker.guard():
            for tries in range(_MAX_TRIES):
                with self._redis.pipeline() as pipeline:
                    transaction = _Transaction(self._redis, pipeline, self._prefix)
                    result = work(transaction)
                    if not transaction.writes:
                        return result
                    if transaction.commit():
                        self._breaker.reset()
                        return result
                # So that competing workers retry at different times.
                time.sleep(_jitter.uniform(0, tries * _BACKOFF_SECONDS))
            raise redis.WatchError(f'Other workers changed the same keys {_MAX_TRIES} times in a row.')

    def renew_lease(self, worker: str, info: bytes, seconds: float) -> None:
        with _as_unavailable(), self._redis.pipeline() as pipeline:
            if seconds:
                pipeline.set(f'{self._prefix}worker:{worker}', info, px=max(int(seconds * 1000), 1))
                pipeline.sadd(f'{self._prefix}workers', worker)
            else:
                pipeline.delete(f'{self._prefix}worker:{worker}')
            pipeline.execute()
        self._breaker.reset()

    def workers(self) -> dict[str, bytes]:
        with _as_unavailable():
            names = sorted(name.decode() for name in self._redis.smembers(f'{self._prefix}workers'))
            info = self._redis.mget([f'{self._prefix}worker:{name}' for name in names]) if names else []
            alive = {name: each for name, each in zip(names, info, strict=True) if each is not None}
            if dead := [name for name in names if name not in alive]:
                self._drop_if_still_dead(dead)
            return alive

    def push(self, worker: str, message: bytes) -> None:
        key = f'{self._prefix}letters:{worker}'
        with _as_unavailable():
            self._redis.pipeline().rpush(key, message).expire(key, _MESSAGE_TTL_SECONDS).execute()

    def pop(self, worker: str, seconds: float) -> bytes | None:
        waits = math.ceil(seconds / (_TIMEOUT_SECONDS * 0.85))  # the socket must not time out first
        with _as_unavailable():
            for _ in range(waits):
                if found := self._redis.blpop([f'{self._prefix}letters:{worker}'], seconds / waits):
                    return bytes(found[1])
        return None

    def close(self) -> None:
        self._redis.close()

    def _drop_if_still_dead(self, names: list[str]) -> None:
        """Removes dead workers from the set. If this fails, the next heartbeat tries again."""
        keys = [f'{self._prefix}worker:{name}' for name in names]
        with suppress(redis.WatchError, redis.ResponseError), self._redis.pipeline() as pipeline:
            pipeline.watch(*keys)
            if not pipeline.exists(*keys):
                pipeline.multi()
                pipeline.srem(f'{self._prefix}workers', *names).execute()


class _Transaction:
    def __init__(self, client: Any, pipeline: Any, prefix: str) -> None:
        self._client, self._pipeline, self._prefix = client, pipeline, prefix
        self.writes: list[tuple[str, str, bytes | None]] = []

    def read(self, key: str, *, watch: bool = True) -> dict[str, bytes]:
        if watch:
            self._pipeline.watch(self._prefix + key)
        fields = (self._pipeline if watch else self._client).hgetall(self._prefix + key)
        return {name.decode(): value for name, value in fields.items()}

    def write(self, key: str, field: str, value: bytes | None) -> None:
        self.writes.append((self._prefix + key, field, value))

    def commit(self) -> bool:
        """Stores the writes. Returns False, having stored nothing, if another client changed a watched key."""
        self._pipeline.multi()
        for key, field, value in self.writes:
            self._pipeline.hdel(key, field) if value is None else self._pipeline.hset(key, field, value)
        try:
            self._pipeline.execute()
        except redis.WatchError as error:
            if _connection_error(error):
                raise
            return False
        return True


def _connection_error(error: redis.RedisError) -> BaseException | None:
    """Returns the connection error or timeout that redis-py has reported as a `WatchError`, if there is one."""
    is_disguised = isinstance(error, redis.WatchError) and isinstance(error.__context__, redis.RedisError | OSError)
    return error.__context__ if is_disguised else None


class _CircuitBreaker:
    """After two timeouts with no write in between, it fails calls at once for a moment.

    A worker makes one call at a time. Without this, each save in its queue would time out in turn, while new snapshots
    piled up and the heartbeat waited behind them.
    """

    def __init__(self) -> None:
        self._timeouts = 0
        self._open_until = 0.0

    def reset(self) -> None:
        self._timeouts = 0

    @contextmanager
    def guard(self) -> Iterator[None]:
        if time.monotonic() < self._open_until:
            raise redis.TimeoutError('Redis keeps timing out.')
        try:
            yield
        except redis.RedisError as error:
            if isinstance(_connection_error(error) or error, redis.TimeoutError):
                self._timeouts += 1
                if self._timeouts >= 2:
                    self._open_until = time.monotonic() + _FAIL_FAST_SECONDS
            raise


@contextmanager
def _as_unavailable() -> Iterator[None]:
    """Turns a Redis error into `Unavailable`. Its message is for clients, and its cause is for the log."""
    try:
        yield
    except redis.RedisError as error:
        cause = _connection_error(error) or error
        cause.args = (str(cause).rpartition(' of pipeline caused error: ')[2],)  # it quotes the command: a whole save
        raise Unavailable("The server's directory can't be reached. Try again in a moment.") from cause
