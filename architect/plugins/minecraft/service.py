"""`Minecraft`: what a mod uses to act on the game."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import Any, Literal

from ... import (
    Callback,
    DeclarationError,
    Entity,
    Future,
    Mark,
    Method,
    Scope,
    Service,
    UsageError,
    checked_amount,
    gather,
)
from ...base.internal import internal
from ...remote import Link
from . import syntax
from .events import GameEvent
from .game import GameSession, MinecraftError, MinecraftGame
from .hub import GameHub
from .players import Players
from .protocol import Body
from .settings import MinecraftSettings
from .syntax import Place, Selector, block_position, choice, identifier, position, quoted, raw_text, whole

Who = Entity | str | Selector
"""A player's entity, a player's name, or a selector. A string is always a name."""
Where = MinecraftGame | Entity | None
"""One game, the game that a player is in, or None for every game."""


@Service
class Minecraft:
    """The service that sends commands to the connected games.

    Each method returns a future of the game's reply, which you may await or ignore. It fails with `MinecraftError` if
    the game rejects the command, is not connected, or doesn't answer. A bad argument raises `UsageError` at once.
    """

    def __init__(self, hub: GameHub, players: Players, settings: MinecraftSettings) -> None:
        self._hub, self._players, self._settings = hub, players, settings

    @property
    def games(self) -> list[MinecraftGame]:
        """The connected games, oldest first."""
        return [session.game for session in self._hub.sessions]

    def player(self, name: str, *, game: Where = None) -> Entity | None:
        """Returns the entity of the player with that name, or None if they are not playing."""
        found = (player.entity for session, player in self._players.find(name) if session in self._sessions(game))
        return next(filter(None, found), None)

    def listen(self) -> int:
        """Opens the port unless it is open, and returns its number. The first tick does this for you.

        Raises `ConfError` if the port can't be opened.
        """
        return self._hub.listen()

    @internal
    def accept(self, link: Link) -> None:
        """Connects a `FakeMinecraft` over its link. Before the first tick, this keeps the port shut."""
        self._hub.accept(link)

    def on(self, name: str, function: Callable[[GameEvent], object]) -> Callback:
        """Calls `function` for each event of that name in the game, such as `'EntitySpawned'`. Returns a handle."""
        if not isinstance(name, str) or not re.fullmatch(r'\w+', name, re.ASCII):
            raise UsageError(f"Expected the game's name for an event, such as 'EntitySpawned', not {name!r}.")
        return self._hub.chain(name).on(function)

    def run(self, command: str, *, game: Where = None, timeout: float | None = None) -> Future[Body]:
        """Runs any command, exactly as written. So never put a player's text in it: use the other methods for that.

        Without `game`, every connected game runs it, and the result is the reply of the oldest.
        """
        return self._send(self._sessions(game), syntax.one_line(command).strip().removeprefix('/'), timeout)

    def tell(self, who: Who, text: object) -> Future[Body]:
        """Shows text in a player's chat."""
        return self._aim('tellraw', who, raw_text(text))

    def title(
        self, who: Who, text: object, *, place: Literal['title', 'subtitle', 'actionbar'] = 'title'
    ) -> Future[Body]:
        """Shows text on a player's screen. A subtitle shows only with the next or the current title."""
        return self._aim('titleraw', who, f'{choice(place, "title", "subtitle", "actionbar")} {raw_text(text)}')

    def give(self, who: Who, item: str, count: int = 1) -> Future[Body]:
        """Gives a player some of an item."""
        return self._aim('give', who, f'{identifier(item, "an item")} {whole(count, "count", 1, 32767)}')

    def teleport(self, who: Who, to: Place) -> Future[Body]:
        """Moves a player so that their feet are at a place."""
        return self._aim('tp', who, position(to))

    def effect(self, who: Who, effect: str, seconds: float = 30, *, level: int = 1) -> Future[Body]:
        """Gives a player an effect, such as `'speed'`. The seconds are rounded up, and 0 removes the effect."""
        duration = whole(math.ceil(checked_amount(seconds, 'seconds')), 'seconds', 0, 1_000_000)
        return self._aim(
            'effect', who, f'{identifier(effect, "an effect")} {duration} {whole(level, "level", 1, 256) - 1}'
        )

    def set_block(self, at: Place, block: str, *, game: Where = None) -> Future[Body]:
        """Sets the block that contains a place."""
        return self._send(self._sessions(game), f'setblock {block_position(at)} {identifier(block, "a block")}')

    def fill(self, corner: Place, opposite: Place, block: str, *, game: Where = None) -> Future[Body]:
        """Fills the box between two corners, including both. The game allows 32,768 blocks at once."""
        line = f'fill {block_position(corner)} {block_position(opposite)} {identifier(block, "a block")}'
        return self._send(self._sessions(game), line)

    def summon(self, mob: str, at: Place, *, name: str | None = None, game: Where = None) -> Future[Body]:
        """Spawns a mob in the game, with a name tag if `name` is given. It gets no entity here."""
        words = [identifier(mob, 'a mob'), *([] if name is None else [quoted(name)]), position(at)]
        return self._send(self._sessions(game), f'summon {" ".join(words)}')

    def add_objective(self, objective: str, title: str | None = None, *, game: Where = None) -> Future[Body]:
        """Adds an objective to the scoreboard. It fails if the world has that objective already."""
        words = identifier(objective, 'an objective'), 'dummy', quoted(objective if title is None else title)
        return self._send(self._sessions(game), f'scoreboard objectives add {" ".join(words)}')

    def show_scores(
        self,
        objective: str,
        title: str | None = None,
        *,
        place: Literal['sidebar', 'list', 'belowname'] = 'sidebar',
        game: Where = None,
    ) -> Future[Body]:
        """Shows an objective on the players' screens. It is added first, if the world lacks it."""
        line = f'scoreboard objectives setdisplay {choice(place, "sidebar", "list", "belowname")} {objective}'
        self.add_objective(objective, title, game=game).add_done_callback(_ignore_error)
        return self._send(self._sessions(game), line)

    def set_score(self, who: Who, objective: str, score: int) -> Future[Body]:
        """Sets a score. `who` may also be a name that no player has, for a line of text on the scoreboard."""
        return self._aim(
            'scoreboard players set', who, f'{identifier(objective, "an objective")} {whole(score, "score")}'
        )

    def add_score(self, who: Who, objective: str, amount: int = 1) -> Future[Body]:
        """Adds to a score. The amount may be negative."""
        rest = f'{identifier(objective, "an objective")} {whole(amount, "amount")}'
        return self._aim('scoreboard players add', who, rest)

    def reset_score(self, who: Who, objective: str) -> Future[Body]:
        """Removes a score from an objective."""
        return self._aim('scoreboard players reset', who, identifier(objective, 'an objective'))

    def _aim(self, verb: str, who: Who, rest: str) -> Future[Body]:
        """Sends a command to the games that its target is in. A selector or an unknown name goes to them all."""
        if isinstance(who, Selector):
            return self._send(self._hub.sessions, f'{verb} {who.text} {rest}')
        if not isinstance(who, int | str):
            raise UsageError(f"Expected a player's entity, a name or a Selector, not {who!r:.100}.")
        found = self._players.find(who)
        sessions = [session for session, _ in found if session in self._hub.sessions]
        if isinstance(who, str):
            return self._send(sessions or self._hub.sessions, f'{verb} {syntax.player_name(who)} {rest}')
        if not sessions:
            return _failed(f'{verb} was not sent, because entity {who} is not a player in a connected game.')
        return self._send(sessions, f'{verb} {syntax.player_name(found[0][1].name)} {rest}')

    def _sessions(self, game: Where) -> list[GameSession]:
        if not isinstance(game, MinecraftGame | int | None):
            raise UsageError(f"game= takes a MinecraftGame or a player's entity, not {game!r:.100}.")
        playing_in = [session for session, _ in self._players.find(game)] if isinstance(game, int) else ()
        return [each for each in self._hub.sessions if game in (None, each.game) or each in playing_in]

    def _send(self, sessions: list[GameSession], line: str, timeout: float | None = None) -> Future[Body]:
        seconds = self._settings.timeout if timeout is None else checked_amount(timeout, 'timeout', positive=True)
        if not sessions:
            return _failed(f'The Minecraft command {line[:80]!r} was not sent, because no game for it is connected.')
        replies = [session.run(line, seconds) for session in sessions]
        return replies[0] if len(replies) == 1 else _first_of_all(replies)


def _failed(message: str) -> Future[Body]:
    future: Future[Body] = Future('A Minecraft command')
    future.set_exception(MinecraftError(message))
    return future


def _first_of_all(replies: list[Future[Body]]) -> Future[Body]:
    def settle(everything: Future[list[Body]]) -> None:
        if everything.cancelled():
            first.cancel()
        elif error := everything.exception():
            first.set_exception(error)
        else:
            first.set_result(everything.result()[0])

    def pass_on_cancellation(_: Future[Body]) -> None:
        if first.cancelled():
            for reply in replies:
                reply.cancel()

    first: Future[Body] = Future('A Minecraft command')
    first.add_done_callback(pass_on_cancellation)
    gather(*replies).add_done_callback(settle)
    return first


def _ignore_error(future: Future[Any]) -> None:
    if not future.cancelled():
        future.exception()


class OnGameEvent(Mark):
    """Marks a method to be called with a `GameEvent` for each event of that name in the game."""

    is_listener = True

    def __init__(self, name: str, /) -> None:
        if not isinstance(name, str):
            raise DeclarationError(f"@OnGameEvent needs a name, not {name!r}.\n  Write @OnGameEvent('EntitySpawned').")
        self._name = name

    def bind(self, method: Method, scope: Scope) -> None:
        method.require_plain()
        method.attach(scope.get(Minecraft).on(self._name, method.call), 'event')
