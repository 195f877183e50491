"""What only the server decides: who plays, where the coins are, and who scores."""

from random import Random

from architect import EventListener, Sched, SubsystemServer, World
from architect.host import Shape
from architect.plugins.text import Text
from architect.remote import Authenticate, Joined, Left, Refused

from .shared import GOAL, HEIGHT, REACH, WIDTH, Coin, Collected, Player, Position, Steer

COLORS = ['deepskyblue', 'tomato', 'limegreen', 'violet', 'white', 'turquoise']


@SubsystemServer
class Match:
    # The manager supplies each parameter by its type: docs/subsystems.md
    def __init__(self, world: World, random: Random) -> None:
        self.world, self.random = world, random

    @Authenticate
    def log_in(self, name: str | None) -> str | bool:
        """Anyone may use any name, and take over its player. For passwords, see docs/accounts.md."""
        if name is not None and not (name.isalnum() and len(name) <= 12):
            raise Refused('A name is 1 to 12 letters or digits.')
        return name or True  # True is a guest

    @EventListener()
    def seat(self, event: Joined) -> None:
        caller = event.caller
        if caller.entity is None:  # a save may have kept it
            name = f'Guest {str(caller.id).lstrip("-")}' if caller.is_guest else str(caller.id)
            body = Shape('circle', COLORS[len(self.world.query(Player)) % len(COLORS)], (32, 32), layer=1)
            tag = Text(name, size=14, offset=(0, -28), layer=1)  # docs/text.md
            caller.entity = self.world.spawn(Player(name), Steer(), self.somewhere(), body, tag)

    @EventListener()
    def unseat(self, event: Left) -> None:
        """A player whose connection drops has not left yet, and has 30 seconds to come back: docs/remote.md."""
        if event.caller.entity:
            self.world.despawn(event.caller.entity)

    @Sched.Fixed(0.5)  # twice a second: docs/scheduling.md
    def add_coin(self) -> None:
        if len(self.world.query(Coin)) < 5:
            self.world.spawn(Coin(), self.somewhere(), Shape('circle', 'gold', (16, 16)))  # docs/sprites.md

    @EventListener()
    def score(self, event: Collected) -> None:
        self.world.despawn(event.coin)
        player = self.world.get(event.player, Player)
        player.coins += 1
        if player.coins >= GOAL:
            player.wins += 1
            for _, each in self.world.query(Player):
                each.coins = 0

    def somewhere(self) -> Position:
        return Position(self.random.uniform(REACH, WIDTH - REACH), self.random.uniform(REACH, HEIGHT - REACH))
