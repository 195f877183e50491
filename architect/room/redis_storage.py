"""The directory's database for many processes: hashes under WATCH and MULTI, keys that expire, and lists."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from ..base.errors import UsageError
from ..remote.room_errors import Unavailable
from .storage import Transaction

T = TypeVar('T')

_TIMEOUT_SECONDS = 2.0
_LETTERS_KEPT_SECONDS = 60  # so that a dead worker's don't stay for ever


class RedisStorage:
    """`prefix` keeps apart the games that share a server."""

    def __init__(self, url: str, prefix: str) -> None:
        self._prefix = f'{prefix}:'
        try:
            self._redis: Any = redis.Redis.from_url(
                url,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),  # a letter that was sent again could run twice
            )
        except ValueError as error:
            raise UsageError(f"{error}\n  A Redis URL looks like 'redis://127.0.0.1:6379'.") from None

    def transact(self, work: Callable[[Transaction], T]) -> T:
        with _reaching():
            while True:
                with self._redis.pipeline() as pipeline:
                    transaction = _Transaction(self._redis, pipeline, self._prefix)
                    result = work(transaction)
                    try:
                        transaction.commit()
                    except redis.WatchError:
                        continue
                    return result

    def announce(self, worker: str, facts: bytes, seconds: float) -> None:
        with _reaching(), self._redis.pipeline() as pipeline:
            if seconds:
                pipeline.set(f'{self._prefix}worker:{worker}', facts, px=max(int(seconds * 1000), 1))
                pipeline.sadd(f'{self._prefix}workers', worker)
            else:
                pipeline.delete(f'{self._prefix}worker:{worker}')
            pipeline.execute()

    def workers(self) -> dict[str, bytes]:
        with _reaching():
            names = sorted(name.decode() for name in self._redis.smembers(f'{self._prefix}workers'))
            facts = self._redis.mget([f'{self._prefix}worker:{name}' for name in names]) if names else []
            alive = {name: each for name, each in zip(names, facts, strict=True) if each is not None}
            if dead := [name for name in names if name not in alive]:
                self._drop_if_still_dead(dead)
            return alive

    def push(self, worker: str, letter: bytes) -> None:
        key = f'{self._prefix}letters:{worker}'
        with _reaching():
            self._redis.pipeline().rpush(key, letter).expire(key, _LETTERS_KEPT_SECONDS).execute()

    def pop(self, worker: str, seconds: float) -> bytes | None:
        with _reaching():
            found = self._redis.blpop([f'{self._prefix}letters:{worker}'], seconds)
        return found[1] if found else None

    def close(self) -> None:
        self._redis.close()

    def _drop_if_still_dead(self, names: list[str]) -> None:
        keys = [f'{self._prefix}worker:{name}' for name in names]

        def drop(pipeline: Any) -> None:
            if not pipeline.exists(*keys):
                pipeline.multi()
                pipeline.srem(f'{self._prefix}workers', *names)

        self._redis.transaction(drop, *keys)


class _Transaction:
    def __init__(self, client: Any, pipeline: Any, prefix: str) -> None:
        self._client, self._pipeline, self._prefix = client, pipeline, prefix
        self._writes: list[tuple[str, str, bytes | None]] = []

    def read(self, key: str, *, watch: bool = True) -> dict[str, bytes]:
        if watch:
            self._pipeline.watch(self._prefix + key)
        fields = (self._pipeline if watch else self._client).hgetall(self._prefix + key)
        return {name.decode(): value for name, value in fields.items()}

    def write(self, key: str, field: str, value: bytes | None) -> None:
        self._writes.append((self._prefix + key, field, value))

    def commit(self) -> None:
        if not self._writes:
            return
        self._pipeline.multi()
        for key, field, value in self._writes:
            self._pipeline.hdel(key, field) if value is None else self._pipeline.hset(key, field, value)
        self._pipeline.execute()


@contextmanager
def _reaching() -> Iterator[None]:
    try:
        yield
    except redis.RedisError as error:
        raise Unavailable("The server's directory can't be reached. Try again in a moment.") from error
