"""`Inspector`: one port, and the games that it shows."""

import asyncio
import sys
from collections.abc import Callable
from itertools import count
from typing import Any, Self

from ..base.codec.converter import show
from ..base.errors import UsageError
from ..base.internal import internal
from ..base.scope import Handle
from ..core.manager import SubsystemManager
from .display import describe_error
from .game import Game, Reply, Settings, failure

_MOST_STOPPED = 16


class Inspector:
    """Serves the inspector's page on loopback, until it is closed. `url` is its address, which holds a secret.

    It shows the games that are added to it. For one game, use `open_inspector`. Call its methods on the games' thread.
    Raises `UsageError` if the port can't be used. Port 0 picks a free one.
    """

    def __init__(self, port: int = 0) -> None:
        from .server import PageServer  # websockets loads only if it is used

        # The I/O thread reads these two, so each is replaced and never changed.
        self._games: dict[str, Game] = {}
        self._stopped: dict[str, dict[str, Any] | None] = {}
        self._stop_hooks: dict[str, Handle] = {}
        self._generations = count(1)
        self._is_closed = self._ends_with_games = False
        try:
            self._loop: asyncio.AbstractEventLoop | None = asyncio.get_running_loop()
        except RuntimeError:
            self._loop = None
        self._server = PageServer(port, self._route, self._wake_all)
        self.url = self._server.url

    def add(self, manager: SubsystemManager, name: str = 'game') -> None:
        """Shows a game until it stops or is removed. It takes the place of any other game of that name.

        Raises `UsageError` if the manager has stopped, or if the inspector is closed.
        """
        self._add(manager, name, None)

    @internal
    def add_replay(self, manager: SubsystemManager, on_rewind: Callable[[int], object]) -> None:
        """It can't be edited, but even a server's can be rewound. `on_rewind(tick)` is called after each scrub."""
        self._add(manager, 'game', on_rewind)

    def _add(self, manager: SubsystemManager, name: str, on_rewind: Callable[[int], object] | None) -> None:
        if not isinstance(manager, SubsystemManager) or not isinstance(name, str):
            raise UsageError(f'The inspector takes a manager and a name, not {show(manager)} and {show(name)}.')
        if self._is_closed or manager.root_scope.closed:
            raise UsageError(f"Can't inspect {name}: the {'inspector' if self._is_closed else 'manager'} has stopped.")
        settings = Settings(name, on_rewind, lambda: bool(self._server.clients), self._generations.__next__, self._loop)
        old, game = self._games.get(name), Game(manager, settings)
        self._games = self._games | {name: game}
        self._stopped = {each: error for each, error in self._stopped.items() if each != name}
        if old:
            self._stop_hooks.pop(name).cancel()
            game.take_over(old)
        self._stop_hooks[name] = manager.root_scope.defer(lambda: self._on_stopped(name, game))

    def remove(self, name: str) -> None:
        """Stops showing a game. If it was paused from the page, it goes on. An unknown name is ignored."""
        if game := self._games.get(name):
            self._games = {each: other for each, other in self._games.items() if each != name}
            self._stop_hooks.pop(name).cancel()
            game.close()

    def close(self) -> None:
        """Removes every game, and frees the port. Closing twice does nothing."""
        if not self._is_closed:
            self._is_closed = True
            for name in self._games:
                self.remove(name)
            self._server.close()

    def __enter__(self) -> Self:
        """Returns the inspector, which closes at the end of the `with` block."""
        return self

    def __exit__(self, *_: object) -> None:
        for name, game in self._games.items() if sys.exception() else ():
            if not game.manager.intact:  # the error will stop the manager too, but only after the port has closed
                self._on_stopped(name, game)
        self.close()

    def __repr__(self) -> str:
        return f'<Inspector at {self.url}>'

    def _on_stopped(self, name: str, game: Game) -> None:
        if self._games.get(name) is not game:  # it was removed
            return
        # A host stops a game while it handles the fatal error. In a notebook, it may do so later.
        error = describe_error(fatal) if isinstance(fatal := sys.exception(), Exception) else None
        if error is None and not game.manager.intact and (logged := game.errors.errors()):
            error = {key: logged[-1][key] for key in ('type', 'message', 'traceback')}
        self._stopped = dict([*self._stopped.items(), (name, error)][-_MOST_STOPPED:])
        self._server.push({'push': 'stopped', 'game': name, 'error': error})
        self.remove(name)
        if self._ends_with_games and not self._games:
            self.close()

    # On the I/O thread

    def _route(self, request: dict[str, Any], reply: Reply) -> None:
        games, stopped = self._games, self._stopped
        name = request.pop('game', None)
        if request.get('op') == 'games':
            rows = [{'name': each, 'running': True, 'error': None} for each in games if each not in stopped]
            reply({'result': rows + [{'name': each, 'running': False, 'error': stopped[each]} for each in stopped]})
        elif not isinstance(name, str | None):
            reply(failure('bad_request', f"'game' takes a name, not {show(name)}."))
        elif game := next(iter(games.values()), None) if name is None else games.get(name):
            game.submit(request, reply)
        else:
            reply(failure('no_game', 'No game is running.' if name is None else f'{show(name)} is not running.'))

    def _wake_all(self) -> None:
        for game in self._games.values():
            game.wake()


def open_inspector(manager: SubsystemManager, port: int = 0) -> Inspector:
    """Serves the inspector for a game, and returns it. Open its `url` in a browser. It closes when the manager stops.

    It answers between ticks, so a host such as `run_realtime` must be running the game. In a notebook it also answers
    between cells. Raises `UsageError` if the port can't be used, or if the manager has stopped.
    """
    inspector = Inspector(port)
    inspector._ends_with_games = True  # noqa: SLF001 - this is its second constructor
    try:
        inspector.add(manager)
    except BaseException:
        inspector.close()
        raise
    return inspector
