"""The errors of recording and replaying."""

from typing import Any

from ..base.errors import ArchitectError


class RecordingError(ArchitectError):
    """A file can't be recorded to, or can't be read as a recording."""


class ReplayMismatch(ArchitectError, AssertionError):
    """A replay differs from its recording.

    `tick` counts from 1, paused ticks included. `entity` is None for a singleton. `component` and `field` are names,
    and are None if the difference is not within one.
    """

    def __init__(
        self, message: str, tick: int, entity: int | None = None, component: str | None = None, field: str | None = None
    ) -> None:
        super().__init__(message)
        self.tick, self.entity, self.component, self.field = tick, entity, component, field

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.tick), vars(self)
