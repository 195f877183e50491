"""The framework's conf keys that every boot knows. docs/conf.md says what each one means."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from ...base.service import ConfKey
from ...query.mark import Queries

_LONGEST_WINDOW_SIDE = 16384  # SDL's own limit


def names_key(name: str, default: Iterable[str] = ()) -> ConfKey:
    """A key whose value is a list of strings."""
    return ConfKey(name, list(default), lambda names: all(isinstance(n, str) for n in names), 'a list of strings')


def _count_key(name: str, default: int) -> ConfKey:
    return ConfKey(name, default, lambda value: type(value) is int and value > 0, 'a whole number above 0')


def _positive_key(name: str, default: float) -> ConfKey:
    return ConfKey(name, default, lambda value: _is_amount(value) and value > 0, 'a number above 0')


def _is_amount(value: Any) -> bool:
    return type(value) in (int, float) and 0 <= value < math.inf


def _is_settings(value: Any) -> bool:
    return isinstance(value, Mapping) and all(isinstance(each, Mapping) for each in value.values())


def is_window_size(size: Any) -> bool:
    is_pair = isinstance(size, tuple | list) and len(size) == 2
    return is_pair and all(type(side) is int and 0 < side <= _LONGEST_WINDOW_SIDE for side in size)


CORE_KEYS = (
    ConfKey('MOD_NAME', 'game', lambda value: isinstance(value, str), 'a string'),
    ConfKey('MOD_VERSION', '0.0.0', lambda value: isinstance(value, str), "a string such as '1.0.0'"),
    names_key('MOD_MODULES'),
    names_key('MOD_SERVER_MODULES'),
    names_key('MOD_CLIENT_MODULES'),
    names_key('PLUGINS', ['$vendor.event']),
    ConfKey('PLUGIN_SETTINGS', {}, _is_settings, "a dict of dicts, such as {'weather': {'storm_chance': 0.1}}"),
    _positive_key('TICK_RATE', 20),
    _count_key('MAX_CATCH_UP', 5),
    ConfKey(
        'SEED',
        0,
        lambda seed: seed is None or (type(seed) is int and seed >= 0),
        'a whole number of 0 or more, or None',
    ),
    ConfKey('ON_ERROR', 'raise', lambda value: value in ('raise', 'log'), "'raise' or 'log'"),
    Queries.may_compile,
    names_key('HOT_RELOADABLE'),
)
"""Every conf has these."""

NETWORK_KEYS = (
    _count_key('MAX_CONNECTIONS', 1000),
    # The protocol's own messages must fit.
    ConfKey(
        'MAX_MESSAGE_BYTES', 256 * 1024, lambda size: type(size) is int and size >= 256, 'a whole number of 256 or more'
    ),
    _count_key('MAX_MESSAGES_PER_SECOND', 1000),
    _count_key('MAX_PENDING_CALLS', 256),
    _count_key('MAX_QUEUED_BYTES', 8 * 1024 * 1024),
    _positive_key('LOGIN_SECONDS', 10.0),
    ConfKey('RECONNECT_SECONDS', 30.0, _is_amount, 'a number of 0 or more'),
    _positive_key('HEARTBEAT_SECONDS', 5.0),
)

WINDOW_KEYS = (
    ConfKey(
        'WINDOW_SIZE',
        (960, 640),
        is_window_size,
        f'a width and a height from 1 to {_LONGEST_WINDOW_SIDE}, such as (960, 640)',
    ),
    ConfKey('WINDOW_TITLE', None, lambda title: isinstance(title, str | None), 'a string'),
    _positive_key('FRAME_RATE', 60),
)

SERVICE_KEY_NAMES = (
    *('TEMPLATES', 'SCENES', 'SCENE_POSITION', 'SAVE_FILE'),
    *('UI_BACK_KEY', 'UI_FONT', 'ROOMS', 'MAX_ROOMS', 'LEASE_SECONDS'),
)
"""The keys that a bundled service declares when it is built. The core only keeps them out of `HOT_RELOADABLE`."""
