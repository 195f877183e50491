"""Over sockets, ticks at full speed don't use up a timeout."""

import time

import pytest

from architect import Future, Remote, SubsystemServer
from architect.host import join, listen
from architect.remote import CallTimeout, Rpc


@SubsystemServer
class Oracle:
    @Remote
    def ask(self) -> int:
        return 42

    @Remote
    async def stall(self) -> None:
        await Future()


@pytest.fixture
def pair(start_manager):
    """At one tick in 100 s, each tick is longer than every timeout."""
    return [start_manager(Oracle, side=side, conf={'TICK_RATE': 0.01}) for side in ('server', 'client')]


def test_managers_that_run_at_full_speed_log_in_and_get_a_reply(pair):
    server, client = pair
    joined, reply = join(client, listen(server).url), client.get(Rpc).invoke(Oracle.ask, timeout=60)
    client.tick(10)
    client.run(until=lambda: server.tick() or reply.done())
    assert (joined.exception(), reply.result()) == (None, 42)


def test_a_call_with_no_reply_still_times_out_once_the_real_time_has_passed(pair):
    server, client = pair
    began = time.perf_counter()
    join(client, listen(server).url)
    reply = client.get(Rpc).invoke(Oracle.stall, timeout=0.05)
    client.run(until=lambda: server.tick() or reply.done())
    assert isinstance(reply.exception(), CallTimeout)
    assert time.perf_counter() - began >= 0.05
