"""`SystemViews`: the answers to questions about a game's schedule, conf, commands and players."""

from collections import deque
from itertools import count
from typing import Any

from ..base.codec import Codec
from ..base.errors import ArchitectError
from ..base.source import label
from ..command import Commands, Sender
from ..core.manager import SubsystemManager
from ..query.mark import Queries
from ..remote import Caller
from ..remote.endpoint import Endpoint
from ..sched.future import Future
from ..sched.task import Task
from .display import cut, describe_error, message
from .edits import Edits
from .fields import conf_hint, describe_value
from .json_values import to_json
from .logs import Timings

_MOST_RUNS = 50
_MOST_PLAYERS = 1000
_ANYONE = Sender('inspector', ['*'])


class SystemViews:
    def __init__(self, manager: SubsystemManager, edits: Edits, timings: Timings) -> None:
        self._manager, self._edits, self._timings = manager, edits, timings
        self._runs: deque[dict[str, Any]] = deque(maxlen=_MOST_RUNS)
        self._numbers = count(1)
        self._description: dict[str, list[Any]] = {}
        self._described: object = None
        self._commands: list[Any] = []
        self._help = ''

    def forget(self) -> None:
        self._described, self._help = None, ''

    def systems(self) -> dict[str, Any]:
        manager, off = self._manager, self._edits.switches.off
        schedulers = [manager.tick_sched, *manager.tick_sched.fixed_schedulers.values(), manager.render_sched]
        tasks = [scheduler.tasks() for scheduler in schedulers]
        description = self._describe(tasks)
        names = {each['name'] for each in description['subsystems']}
        built = manager.built(Queries)
        queries = {query.label: query for query in (built.bound if built else ())}

        def live(task: Task) -> dict[str, Any]:
            owner, query = task.scope and label(type(task.scope.owner)), queries.get(task.label)
            return {
                'subsystem': owner if owner in names else None,
                'on': owner not in off,
                'ms': self._timings.mean_ms(task.label),
                'query': query.text if query else None,
                'matches': len(query.matches) if query and query.mode != 'once' else None,
            }

        return {
            'plugins': description['plugins'],
            'subsystems': [each | {'on': each['name'] not in off} for each in description['subsystems']],
            'schedule': [
                entry | {'tasks': [row | live(task) for row, task in zip(entry['tasks'], own, strict=True)]}
                for entry, own in zip(description['schedule'], tasks, strict=True)
            ],
        }

    def conf(self) -> list[dict[str, Any]]:
        conf, codec = self._manager.conf, Codec(self._manager.world.components, exact=True)
        return [
            {'name': key, 'type': type(conf[key]).__name__} | describe_value(codec, conf[key], conf_hint(conf[key]))
            for key in conf['HOT_RELOADABLE']
        ]

    def commands(self) -> dict[str, Any]:
        listing = self._manager.get(Commands).help(_ANYONE)
        if listing != self._help:
            self._help, self._commands = listing, self._manager.describe()['commands']
        return {'commands': self._commands, 'runs': [dict(run) for run in self._runs]}

    def run_command(self, line: str) -> dict[str, Any]:
        run = {'n': next(self._numbers), 'line': cut(line, 1000), 'done': False, 'text': None, 'error': None}
        self._runs.append(run)
        try:
            _finish(run, self._edits.apply({'op': 'command', 'line': line}))
        except Exception as error:
            _fail(run, error)
        return dict(run)

    def callers(self) -> list[Caller] | None:
        """The players who have come over a network. None unless the game is a server, or has such players."""
        server = endpoint.server if (endpoint := self._manager.built(Endpoint)) else None
        callers = [caller for caller in server.callers if caller is not server.local] if server else []
        return callers if callers or self._manager.side == 'server' else None

    def players(self) -> list[dict[str, Any]]:
        return [_describe_player(caller) for caller in (self.callers() or [])[:_MOST_PLAYERS]]

    def _describe(self, tasks: list[list[Task]]) -> dict[str, list[Any]]:
        """`describe()` also runs the checks of `architect check`, which are too slow for every poll."""
        key = [[(id(task), task.label) for task in each] for each in tasks], list(map(id, self._manager.subsystems))
        if key != self._described:
            self._description, self._described = self._manager.describe(), key
        return self._description


def _finish(run: dict[str, Any], result: Any) -> None:
    def on_done(future: Future[Any]) -> None:
        if future.cancelled():
            run.update(done=True, error=f'{future.name} was cancelled.')
        elif (error := future.exception()) is not None:
            _fail(run, error)
        else:
            _finish(run, future.result())

    if isinstance(result, Future):
        result.add_done_callback(on_done)
    else:
        run.update(done=True, text=None if result is None else message(result))


def _fail(run: dict[str, Any], error: BaseException) -> None:
    run.update(
        done=True, error=message(error) if isinstance(error, ArchitectError) else describe_error(error)['traceback']
    )


def _describe_player(caller: Caller) -> dict[str, Any]:
    link = caller.link
    seconds = getattr(link, 'round_trip', None)  # only a socket's link has these
    return {
        'id': cut(caller.id) if isinstance(caller.id, str) else to_json(caller.id),
        'address': caller.address,
        'entity': caller.entity,
        'connected': caller.connected,
        'round_trip_ms': seconds and seconds * 1000,
        'bytes_in': getattr(link, 'bytes_in', None),
        'bytes_out': getattr(link, 'bytes_out', None),
        'backlog': link.backlog if link else None,
    }
