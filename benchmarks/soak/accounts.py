"""Logins and lasting heroes, which the dungeon leaves to whoever hosts it."""

from architect import EventListener, ServerSubsystem, SubsystemServer
from architect.persistent import Store, export_entities, import_entities
from architect.remote import Authenticate, Joined, Left


@SubsystemServer
class Accounts(ServerSubsystem):
    """Its listeners come before the dungeon's, which spawn and despawn heroes."""

    def __init__(self, store: Store) -> None:
        self.store = store

    @Authenticate
    def admit(self, name: str | None) -> str | bool:
        return name or True

    @EventListener(priority=1)
    def fetch(self, event: Joined) -> None:
        if hero := self.store.get(f'hero/{event.caller.id}'):
            [event.caller.entity] = import_entities(self.manager, hero)

    @EventListener(priority=1)
    def put_away(self, event: Left) -> None:
        if isinstance(event.caller.id, str) and event.caller.entity:
            self.store.set(f'hero/{event.caller.id}', export_entities(self.manager, event.caller.entity))
