"""`Owner`. It lies here so that both saves and replication can know it."""

from .declare import Component


@Component(name='architect.Owner')  # a game may well have an Owner of its own
class Owner:
    """Makes an entity a player's, as their avatar is: they always see it, with its `replicate='owner'` components."""

    player: int | str
    """A `Caller.id`."""
