"""Reactive values and lists, which need no window; and layouts of widgets that are bound to them."""

from .graph import CycleError, batch, untracked
from .lists import ListChange, ListView, ObservableList
from .reactive import Computed, Signal, computed, effect
from .screen import Gesture
from .screens import Screens
from .sink import Observed, Sink
from .subsystem import UiDef, UiSubsystem
from .widget import Widget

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
    'Widget',
    'batch',
    'computed',
    'effect',
    'untracked',
]
