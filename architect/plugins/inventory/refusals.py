"""What a player can run into. Each is a `Refused`, so a `@Remote` method may just let it pass to the caller."""

from ...remote import Refused


class NotEnough(Refused):
    """Too little gold, too few of an item, or too little stock."""


class NoRoom(Refused):
    """The bag is full, or there is none."""


class Gone(Refused):
    """The drop, the merchant or the player is not there."""


class NotOffered(Refused):
    """The shop doesn't trade in that item, or the dialogue has no such choice."""


class BadCount(Refused, ValueError):
    """A count that is negative, zero, huge or no whole number."""
