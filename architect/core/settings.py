"""From `PLUGIN_SETTINGS` to each plugin's `Settings`."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import msgspec

from ..base import hints
from ..base.errors import PluginError
from ..base.spelling import did_you_mean
from .conf import Conf
from .plugin import PluginInfo


def build_settings(conf: Conf, plugins: Sequence[PluginInfo]) -> dict[str, Any]:
    """The settings of each plugin that has a `Settings` class."""
    where, given = conf.where('PLUGIN_SETTINGS'), conf['PLUGIN_SETTINGS']
    classes = {info.name: getattr(info.cls, 'Settings', None) for info in plugins}
    for name, values in given.items():
        if name not in classes:
            raise PluginError(f'{where} has {name!r}, which is no plugin that is on.{did_you_mean(name, classes)}')
        if values and classes[name] is None:
            raise PluginError(f'{where} has settings for {name!r}, which takes none.')
    return {name: _build(cls, given.get(name, {}), f'{where}, for {name!r}') for name, cls in classes.items() if cls}


def _build(cls: type, given: dict[str, Any], where: str) -> Any:
    known = [spec.name for spec in dataclasses.fields(cls)]
    values = {}
    for name, value in given.items():
        if name not in known:
            raise PluginError(f'{where}: there is no setting {name!r}.{did_you_mean(name, known)}')
        try:
            values[name] = msgspec.convert(value, hints.field_type(cls, name))
        except msgspec.ValidationError as error:
            raise PluginError(f"{where}: {name} can't be {value!r}. {error}.") from None
    try:
        return cls(**values)
    except (TypeError, ValueError) as error:
        raise PluginError(f'{where}: {error}') from None
