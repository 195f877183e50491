"""Runs one load test: starts the server, joins the bots, measures, and stops everything."""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ...base.errors import UsageError
from ...base.spelling import did_you_mean
from ...core.config.conf import Conf
from ...core.manager import SubsystemManager
from ...host import Visit, join
from ...room.kinds import Kinds, with_rooms
from ...sched.future import Future
from ..options.connect import credentials
from ..terminal import counted
from .bots import BotDriver
from .error_counts import counting_errors, ignoring_remote_errors
from .metrics import ServerMetrics, cluster_urls, read_metrics
from .workers import local_workers

_CREATIONS_AT_ONCE = 3  # a worker boots its rooms one by one, and a lobby doesn't wait long
_JOINS_AT_ONCE = 16
_MOST_LATE_SHARE = 0.1


@dataclass(frozen=True)
class LoadTestConfig:
    project: str
    rooms: int
    clients: int
    seconds: float
    bots: str = 'bot'
    kind: str | None = None
    login: str | None = None
    url: str | None = None
    workers: int = 1
    redis: str | None = None
    full_tracebacks: bool = False
    account: str | None = None


@dataclass(frozen=True)
class LoadTestResult:
    seconds: float
    server: ServerMetrics
    tick_rate: float
    """Ticks per second in the average room."""
    round_trips: list[float]
    """In seconds, shortest first."""
    late_share: float
    """The fraction of the bots' ticks that were late."""
    errors: Counter[str]

    @property
    def calls(self) -> int:
        """The number of calls that the bots made, without the probes that measured round trips."""
        return self.server['calls'] - len(self.round_trips)

    @property
    def refused_calls(self) -> int:
        return self.server['refused_calls'] - len(self.round_trips)

    @property
    def bots_kept_up(self) -> bool:
        return self.late_share <= _MOST_LATE_SHARE

    def round_trip(self, percent: float) -> float | None:
        return self.round_trips[math.ceil(len(self.round_trips) * percent / 100) - 1] if self.round_trips else None


def run_load_test(
    config: LoadTestConfig,
    *,
    until: Callable[[], object] = lambda: False,
    on_progress: Callable[[str], object] = lambda text: None,
) -> LoadTestResult:
    """Runs a load test, and passes lines of progress to `on_progress`.

    If `until()` becomes true, it returns what it has measured, or raises `KeyboardInterrupt` if the bots have not all
    joined.
    """
    conf, errors = Conf(config.project), Counter[str]()
    kind = _kind(config, conf)
    if conf.project.load(config.bots) is None:
        hint = did_you_mean(config.bots, conf.project.modules_in())
        raise UsageError(
            f'There is no module {config.bots!r} in {conf.folder}.{hint}\n'
            '  Write one with a @SubsystemClient that plays the game, or name another with --bots.'
        )
    with _add_notes(errors), ExitStack() as stack:
        folder = stack.enter_context(TemporaryDirectory(prefix='architect-loadtest-'))
        if config.url:
            workers = cluster_urls(config.url)
        else:
            starting = local_workers(
                config.project, folder, config.workers, config.redis, errors, full_tracebacks=config.full_tracebacks
            )
            processes = stack.enter_context(starting)
            workers = list(processes)
            for url, pid in processes.items():
                on_progress(f'Process {pid} is serving on {url}')
        stack.enter_context(counting_errors(errors, 'bot'))
        on_progress(f'Starting {counted(config.clients, "bot")}.')
        bots = []
        for number in range(config.clients):
            bots.append(stack.enter_context(_bot(config, conf, number, folder)))
            if until():
                raise KeyboardInterrupt
        driver = BotDriver(bots, errors)
        _join_all(config, driver, bots, config.url or workers[0], kind, until)
        on_progress(f'{counted(config.clients, "bot")} joined. Measuring for {config.seconds:g} s.')
        before, began = read_metrics(workers, kind), time.perf_counter()
        driver.play(lambda: time.perf_counter() - began >= config.seconds or until(), measuring=True)
        driver.play(lambda: not driver.probes)
        after, seconds = read_metrics(workers, kind), time.perf_counter() - began
    server = after.since(before)
    if server['failed_rooms']:
        errors['server: a room failed, and went back to its last save.'] += server['failed_rooms']
    tick_rate = server.ticks / seconds / max(after.samples['architect_rooms'], 1)
    late_share = driver.late_ticks / max(driver.ticks, 1)
    return LoadTestResult(seconds, server, tick_rate, sorted(driver.round_trips), late_share, errors)


@contextmanager
def _add_notes(errors: Counter[str]) -> Iterator[None]:
    """Adds the logged errors as notes to an error that ends the test, because they are its likely cause."""
    try:
        yield
    except Exception as error:
        for what in errors:
            error.add_note(what)
        raise


def _kind(config: LoadTestConfig, conf: Conf) -> str:
    kinds = Kinds(with_rooms(conf))
    name = config.kind or max(kinds, key=lambda name: kinds[name].seats > 0)
    seats = kinds.named(name).seats
    if not seats:
        raise UsageError(f'A {name!r} has no seats, so no bot can join one.\n  Give it seats in ROOMS, or use --kind.')
    if config.clients > config.rooms * seats:
        raise UsageError(
            f"A {name!r} has {counted(seats, 'seat')}, so {config.clients} clients don't fit in "
            f'{counted(config.rooms, "room")}.\n  Give --rooms {math.ceil(config.clients / seats)} or more.'
        )
    return name


@contextmanager
def _bot(config: LoadTestConfig, conf: Conf, number: int, folder: str) -> Iterator[SubsystemManager]:
    seed = None if conf['SEED'] is None else conf['SEED'] + number  # or all the bots would play the same way
    file = Path(folder, f'bot-{number}.db')
    overrides = {'MOD_CLIENT_MODULES': [config.bots], 'ON_ERROR': 'log', 'SEED': seed, 'SAVE_FILE': file}
    bot = SubsystemManager(conf=Conf(conf, overrides=overrides), side='client').start()
    try:
        yield bot
    finally:
        with ignoring_remote_errors():
            bot.stop()


def _join_all(
    config: LoadTestConfig,
    driver: BotDriver,
    bots: Sequence[SubsystemManager],
    url: str,
    kind: str,
    until: Callable[[], object],
) -> None:
    """Joins all the bots. The first ones each create a room, and the rest are spread evenly over those rooms.

    A bot whose match ends joins another.
    """
    visits: list[Visit] = []

    def wait_for(pending: list[Visit], most: int = 0) -> None:
        driver.play(lambda: until() or sum(not visit.done() for visit in pending) <= most)
        if until():
            raise KeyboardInterrupt
        for visit in pending:
            if visit.done():
                visit.result()

    def keep_playing(bot: SubsystemManager, visit: Visit, login: object) -> None:
        def join_again(ended: Future[object]) -> None:
            if not ended.cancelled():
                again = join(bot, url, credentials=login, account=visit.account, room=kind)
                again.add_done_callback(Future.exception)  # a failure is counted as a disconnection
                keep_playing(bot, again, login)

        visit.ended.add_done_callback(join_again)

    for number, bot in enumerate(bots):
        login, account = (
            None if text is None else credentials(text.replace('{n}', str(number + 1)))
            for text in (config.login, config.account)
        )
        if number < config.rooms:
            visits.append(join(bot, url, credentials=login, account=account, room=kind, create=True))
        else:
            wait_for([host := visits[number % config.rooms]])
            visits.append(join(bot, url, credentials=login, account=account, room=host.address))
        keep_playing(bot, visits[-1], login)
        wait_for(visits, (_CREATIONS_AT_ONCE if number < config.rooms else _JOINS_AT_ONCE) - 1)
    wait_for(visits)
