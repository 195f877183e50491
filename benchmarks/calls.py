"""Pipelined remote calls on loopback, beside a bare websockets echo of messages of the same size.

Each side has its server and its client in this process, and keeps a window of calls in flight.
"""

import asyncio
import time
from functools import partial

import msgspec
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve

from architect import Remote, SubsystemManager, SubsystemServer
from architect.host import join, listen
from architect.remote import Rpc

from .harness import OURS, Case, Side, report_cases

CALLS = 5_000
_MOST_SECONDS = 30


@SubsystemServer
class Echo:
    @Remote
    def echo(self, number: int) -> int:
        return number


def _ours(window: int) -> Side:
    """The managers tick as fast as they can, so their clocks say nothing, and the limits that go by them are lifted."""
    conf = {'MAX_MESSAGES_PER_SECOND': 10**9, 'LOGIN_SECONDS': 10**9}
    server = SubsystemManager(Echo, conf=conf, side='server').start()
    client = SubsystemManager(Echo, conf=conf, side='client').start()
    rpc, total = client.get(Rpc), 0

    def wait_for(future) -> None:
        deadline = time.monotonic() + _MOST_SECONDS
        while not future.done() and time.monotonic() < deadline:
            for manager in (client, server):
                manager.tick()
                time.sleep(1e-6)  # lets the I/O thread have the interpreter

    def step() -> None:
        nonlocal total
        for first in range(0, CALLS, window):
            replies = [rpc.invoke('Echo.echo', number, timeout=10**9) for number in range(first, first + window)]
            wait_for(replies[-1])
            total += sum(reply.result() for reply in replies)

    def close() -> None:
        client.stop()
        server.stop()

    wait_for(join(client, listen(server).url))
    return Side(step, lambda: total, close)


def _bare(window: int) -> Side:
    """The messages are encoded beforehand, and the replies are decoded only after the timing."""
    runner, replies = asyncio.Runner(), []
    messages = [msgspec.msgpack.encode(['call', number, 'Echo.echo', [number], {}]) for number in range(CALLS)]

    async def echo(socket) -> None:
        async for message in socket:
            await socket.send(message)

    async def begin():
        server = await serve(echo, '127.0.0.1', 0, compression=None)
        url = f'ws://127.0.0.1:{server.sockets[0].getsockname()[1]}'
        return server, await connect(url, compression=None, proxy=None, max_queue=None)

    async def step() -> None:
        async with asyncio.timeout(_MOST_SECONDS):
            for first in range(0, CALLS, window):
                for message in messages[first : first + window]:
                    await socket.send(message)
                replies.extend([await socket.recv() for _ in range(window)])

    async def end() -> None:
        await socket.close()
        server.close()
        await server.wait_closed()

    def close() -> None:
        with runner:
            runner.run(end())

    server, socket = runner.run(begin())
    return Side(lambda: runner.run(step()), lambda: sum(msgspec.msgpack.decode(each)[3][0] for each in replies), close)


def run(match: str) -> bool:
    """Half the calls in a second is twice the time. Few in flight has no target: it shows the cost of the thread."""
    cases = [
        Case(
            f'{CALLS:,} remote calls, {window:,} in flight',
            {OURS: partial(_ours, window), 'bare websockets': partial(_bare, window)},
            target,
            rounds=5,
        )
        for window, target in ((1_000, 2.0), (100, 2.0), (10, None))
    ]
    return report_cases(cases, match)
