"""Triggers decide when a press sets an action off."""

from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass
from enum import Enum, auto

from ... import checked_amount, count_down


class Verdict(Enum):
    Idle = auto()
    Waiting = auto()
    """It may yet trigger."""
    Firing = auto()
    """It triggers, and goes on."""
    Fired = auto()
    """It triggers, and is done."""


@dataclass(slots=True)
class Press:
    """What a trigger knows of its keys."""

    is_down: bool = False
    was_down: bool = False
    seconds: float = 0.0
    """Real time since they last went down."""
    last: Verdict = Verdict.Idle
    """What this trigger said before."""

    @property
    def began(self) -> bool:
        return self.is_down and not self.was_down


class Trigger(ABC):
    """To add one, make a frozen dataclass of this class."""

    @abstractmethod
    def judge(self, press: Press) -> Verdict: ...


@dataclass(frozen=True)
class Down(Trigger):
    """For as long as the key is down. An action with no trigger has this one."""

    def judge(self, press: Press) -> Verdict:
        return Verdict.Firing if press.is_down else Verdict.Idle


@dataclass(frozen=True)
class Pressed(Trigger):
    """Once, as the key goes down."""

    def judge(self, press: Press) -> Verdict:
        return Verdict.Fired if press.began else Verdict.Idle


@dataclass(frozen=True)
class Released(Trigger):
    """Once, as the key comes up."""

    def judge(self, press: Press) -> Verdict:
        if press.is_down:
            return Verdict.Waiting
        return Verdict.Fired if press.was_down else Verdict.Idle


@dataclass(frozen=True)
class Hold(Trigger):
    """Once the key has been down for `seconds`: until it comes up, or just `once`."""

    seconds: float = 0.5
    _: KW_ONLY
    once: bool = False

    def __post_init__(self) -> None:
        checked_amount(self.seconds, 'seconds', positive=True)

    def judge(self, press: Press) -> Verdict:
        if not press.is_down:
            return Verdict.Idle
        if count_down(self.seconds, press.seconds):
            return Verdict.Waiting
        if not self.once:
            return Verdict.Firing
        return Verdict.Fired if press.began or press.last is Verdict.Waiting else Verdict.Idle


@dataclass(frozen=True)
class Tap(Trigger):
    """Once, where the key comes up within `seconds`."""

    seconds: float = 0.2

    def __post_init__(self) -> None:
        checked_amount(self.seconds, 'seconds', positive=True)

    def judge(self, press: Press) -> Verdict:
        if press.is_down:
            return Verdict.Idle if count_down(press.seconds, self.seconds) else Verdict.Waiting
        return Verdict.Fired if press.last is Verdict.Waiting else Verdict.Idle


@dataclass(frozen=True)
class DoubleTap(Trigger):
    """Once, where a second press comes within `seconds` of the first."""

    seconds: float = 0.3

    def __post_init__(self) -> None:
        checked_amount(self.seconds, 'seconds', positive=True)

    def judge(self, press: Press) -> Verdict:
        is_open = press.last is Verdict.Waiting
        if press.began:
            return Verdict.Fired if is_open else Verdict.Waiting
        return Verdict.Waiting if is_open and not count_down(press.seconds, self.seconds) else Verdict.Idle
