"""A quantity of one item."""

from __future__ import annotations

from dataclasses import dataclass, replace
from numbers import Integral

from ... import UsageError

DEFAULT_MAX_STACK = 64


def checked_count(value: object, what: str, *, least: int = 0) -> int:
    """`value` as an int, where it is a whole number of `least` or more."""
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < least:
        raise UsageError(f'{what} must be a whole number of {least} or more, not {value!r}.')
    return int(value)


@dataclass(slots=True)
class ItemStack:
    """`max_stack` is the most that one slot holds. Outside a bag a stack may be larger."""

    item_id: str
    quantity: int = 1
    max_stack: int = DEFAULT_MAX_STACK

    def __post_init__(self) -> None:
        self.quantity = checked_count(self.quantity, 'A quantity')
        self.max_stack = checked_count(self.max_stack, 'max_stack', least=1)

    @property
    def room(self) -> int:
        return max(self.max_stack - self.quantity, 0)

    def can_merge(self, other: ItemStack) -> bool:
        """Whether it is the same item, and at least one more fits here."""
        return other is not self and other.item_id == self.item_id and self.room > 0

    def merge(self, other: ItemStack) -> ItemStack | None:
        """Takes in as many as fit, and returns the remainder or None. `other` is left as it is."""
        moved = min(other.quantity, self.room) if self.can_merge(other) else 0
        self.quantity += moved
        return replace(other, quantity=other.quantity - moved) if moved < other.quantity else None
