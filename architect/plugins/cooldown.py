"""Timers that say when something may be done again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Self

from .. import (
    Component,
    Plugin,
    PluginBase,
    Query,
    Sched,
    SubsystemServer,
    UsageError,
    checked_amount,
    count_down,
    did_you_mean,
    field,
)

__all__ = ['Cooldown', 'CooldownPlugin', 'CooldownSystem', 'Cooldowns']


@Plugin('cooldown', version='1.0.0')
class CooldownPlugin(PluginBase):
    """Cooldowns, alone or several by name."""


@Component(replicate=True)
class Cooldown:
    """It starts ready. As a component it is ticked for you; as a field of your own, call `tick`."""

    duration: float = 1.0
    remaining: float = 0.0

    def __post_init__(self) -> None:
        checked_amount(self.duration, 'Cooldown.duration')
        checked_amount(self.remaining, 'Cooldown.remaining')

    @classmethod
    def from_data(cls, data: float) -> Self:
        """Lets a file write `cooldown: 2`."""
        return cls(data)

    @property
    def is_ready(self) -> bool:
        return self.remaining <= 0

    @property
    def fraction(self) -> float:
        """How much is left: 1 when just triggered, 0 when ready."""
        return min(self.remaining / self.duration, 1.0) if self.duration else 0.0

    def trigger(self) -> None:
        """Starts it from the top, ready or not."""
        self.remaining = self.duration

    def tick(self, dt: float) -> None:
        self.remaining = count_down(self.remaining, dt)


@Component(replicate=True)
class Cooldowns:
    """Several by name: `cooldowns['dash'].trigger()`. A duration will do for a cooldown."""

    cooldowns: dict[str, Cooldown] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given, self.cooldowns = self.cooldowns, {}
        for name, cooldown in given.items():
            self[name] = cooldown

    def __iter__(self) -> Iterator[str]:
        return iter(self.cooldowns)

    def __contains__(self, name: str) -> bool:
        return name in self.cooldowns

    def __getitem__(self, name: str) -> Cooldown:
        if name not in self.cooldowns:
            raise UsageError(f'There is no cooldown {name!r}.{did_you_mean(name, self.cooldowns)}')
        return self.cooldowns[name]

    def __setitem__(self, name: str, cooldown: Cooldown | float) -> None:
        self.cooldowns[name] = cooldown if isinstance(cooldown, Cooldown) else Cooldown(cooldown)


@SubsystemServer
class CooldownSystem:
    @Sched.Tick('BeforeUpdate')
    @Query('<Cooldown>')
    def _tick_single(self, cooldown: Cooldown, dt: float) -> None:
        if cooldown.remaining:
            cooldown.tick(dt)

    @Sched.Tick('BeforeUpdate')
    @Query('<Cooldowns>')
    def _tick_named(self, named: Cooldowns, dt: float) -> None:
        for cooldown in named.cooldowns.values():
            if cooldown.remaining:
                cooldown.tick(dt)
