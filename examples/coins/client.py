"""A player that goes for the nearest coin."""

from architect import Async, ClientSubsystem, EventListener, SubsystemClient, wait
from architect.remote import ConnectionLost, Refused, Rpc

from .shared import REACH, Coin, GameOver, Player, Position


@SubsystemClient
class Bot(ClientSubsystem):
    def __init__(self, rpc: Rpc) -> None:
        self.rpc = rpc

    @Async
    async def on_ready(self) -> None:
        space = self.world.space(Position)
        while True:
            await wait()
            me = self.rpc.entity
            if not me or not self.world.has(me, Position) or not (coin := space.nearest(me, having=[Coin])):
                continue
            if coin not in space.within(me, REACH):
                at = self.world.get(coin, Position)
                self.rpc.call('Field.walk_to', at.x, at.y)
                continue
            try:
                print(f'I have {await self.rpc.invoke("Field.take", coin)}.')
            except (Refused, ConnectionLost) as error:
                print(error)

    @EventListener(GameOver)
    def show_scores(self) -> None:
        print('Scores:', ', '.join(f'{player.name} {player.coins}' for _, player in self.world.query(Player)))
        self.manager.request_stop()
