"""`Transient`. It is here, not in `persistent`, so that templates can import it too."""

from .declare import Component


@Component(name='architect.Transient', persist=False)  # a game may well have a Transient of its own
class Transient:
    """A tag that leaves its entity out of saves, together with those that would be despawned with it."""
