"""Reactive values and lists, which need no window; and layouts of widgets that are bound to them."""

from .lists import ListChange, ListView, ObservableList
from .reactive import Computed, CycleError, Signal, batch, computed, effect, untracked
from .screen import Gesture
from .screens import Screens
from .sink import Observed, Sink
from .subsystem import UiDef, UiSubsystem

__all__ = [
    'Computed',
    'CycleError',
    'Gesture',
    'ListChange',
    'ListView',
    'ObservableList',
    'Observed',
    'Screens',
    'Signal',
    'Sink',
    'UiDef',
    'UiSubsystem',
    'batch',
    'computed',
    'effect',
    'untracked',
]
