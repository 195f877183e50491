"""Reactive values and lists, which need no window; and layouts of widgets that are bound to them."""

from .lists import ListChange, ListView, ObservableList
from .reactive import Computed, CycleError, Signal, batch, computed, effect, untracked
from .sink import Observed, Sink

__all__ = [
    'Computed',
    'CycleError',
    'ListChange',
    'ListView',
    'ObservableList',
    'Observed',
    'Signal',
    'Sink',
    'batch',
    'computed',
    'effect',
    'untracked',
]
