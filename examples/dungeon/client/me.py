"""The player's own hero, and calls to the server."""

from collections.abc import Callable
from typing import Any, TypeVar

from architect import Async, ClientSubsystem, Entity, EventListener, SubsystemClient
from architect.host import Audio, Display
from architect.plugins.health import Health
from architect.plugins.inventory import Inventory
from architect.plugins.movement import Transform
from architect.plugins.navigation import Navigation
from architect.remote import CallTimeout, ConnectionLost, Disconnected, Refused, Rpc
from architect.ui import Observed

from ..shared import Kind, Look
from . import sounds

T = TypeVar('T')

NOTICE_SECONDS = 2.5


@SubsystemClient
class Me(ClientSubsystem):
    def __init__(self, rpc: Rpc, observed: Observed, audio: Audio, navigation: Navigation) -> None:
        self.rpc, self.observed, self.audio, self.navigation = rpc, observed, audio, navigation
        self._notice, self._notice_ends = '', 0.0
        for name, tune in sounds.TUNES.items():
            audio.add(name, sounds.samples(*tune), sounds.RATE)
        audio.play_music('cave', volume=0.3, fade=2)

    @property
    def hero(self) -> Entity | None:
        return self.rpc.entity

    def my(self, component: type[T]) -> T | None:
        """Returns the hero's component, or None before the hero arrives. A sink that calls this tracks its changes."""
        return self.observed.value(lambda: self.world.try_get(self.hero, component))

    @property
    def is_alive(self) -> bool:
        return bool((health := self.my(Health)) and health.is_alive)

    @property
    def keys(self) -> dict[str, str]:
        """The labels of the keys that the screens use, on the player's own keyboard."""
        return {key: self.manager.get(Display).key_label(key) for key in 'eort'}

    def count(self, item_id: str) -> int:
        return bag.count(item_id) if (bag := self.my(Inventory)) else 0

    def nearest(self, radius: float, *kinds: Kind) -> Entity | None:
        """The closest figure of these kinds that the hero can see."""
        if not (hero := self.hero) or not self.is_alive:
            return None
        get = self.world.get

        def fits(other: Entity) -> bool:
            return get(other, Look).kind in kinds and self.navigation.sees(get(hero, Transform), get(other, Transform))

        return self.world.space(Transform).nearest(hero, radius, having=[Look], where=fits)

    @Async
    async def ask(self, method: str, *args: Any, then: Callable[[Any], object] = lambda answer: None) -> None:
        """Calls the server. Passes the reply to `then`, or shows a refusal to the player."""
        try:
            then(await self.rpc.invoke(method, *args))
        except Refused as refusal:
            self.tell(str(refusal), 'refused')
        except (ConnectionLost, CallTimeout):
            self.tell("The server doesn't answer.", 'refused')

    def tell(self, notice: str, sound: str) -> None:
        self._notice, self._notice_ends = notice, self.time.uptime + NOTICE_SECONDS
        self.audio.play(sound)

    @property
    def notice(self) -> str:
        return self._notice if self.time.uptime < self._notice_ends else ''

    @EventListener()
    def warn(self, event: Disconnected) -> None:
        if event.retrying:
            self.tell('The connection is lost. Trying again…', 'refused')
