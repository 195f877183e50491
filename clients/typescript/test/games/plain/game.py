"""One world, with a login, calls and events."""

from architect import Component, Event, EventListener, SubsystemClient, SubsystemServer, World
from architect.remote import Authenticate, Caller, Joined, Left, Refused, Remote, RemoteError, Rpc
from architect.sched.future import Future


@Component(replicate=True)
class Purse:
    coins: int = 0


@Remote(from_clients=True)
class Waved(Event):
    hand: str
    times: int = 1


@SubsystemClient
class Page:
    @Remote
    def ask(self, question: str, *, loudly: bool = False) -> int: ...


@SubsystemServer
class Game:
    def __init__(self, world: World, rpc: Rpc):
        self.world, self.rpc, self.reasons = world, rpc, {}

    @Authenticate
    def check(self, name: str | None) -> str | bool:
        if name == 'mallory':
            raise Refused('Not you.')
        return name or True

    @EventListener(Joined)
    def greet(self, event: Joined):
        event.caller.entity = event.caller.entity or self.world.spawn(Purse())
        event.caller.emit(Waved('hello'))
        event.caller.call('Popup.show', [1], by='name')

    @EventListener(Left)
    def note(self, event: Left):
        self.reasons[event.caller.id] = event.reason

    @EventListener(Waved)
    def wave_back(self, event: Waved):
        self.rpc.caller.emit(Waved(event.hand, event.times + 1))

    @Remote
    def why_left(self, player: int | str) -> str | None:
        return self.reasons.get(player)

    @Remote
    def earn(self, caller: Caller, coins: int = 1, times: int = 1, *, bonus: int = 0) -> int:
        if coins < 0:
            raise Refused('No debts.')
        self.world.get(caller.entity, Purse).coins += coins * times + bonus
        return 100 // times

    @Remote
    async def hang(self) -> None:
        await Future()

    @Remote
    async def ask(self, caller: Caller) -> int | str:
        try:
            return await caller.invoke(Page.ask, 'How many?', loudly=True)
        except RemoteError as error:
            return f'{error.code}: {error}'

    @Remote
    def kick(self, caller: Caller) -> None:
        caller.kick('Go.')
