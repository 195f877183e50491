"""From `PLUGIN_SETTINGS` to each plugin's `Settings`."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from ..base import hints
from ..base.errors import PluginError
from ..base.source import describe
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


def _build(cls: type, given: Mapping[str, Any], where: str) -> Any:
    known = [spec.name for spec in dataclasses.fields(cls) if spec.init]
    values = {}
    for name, value in given.items():
        if name not in known:
            raise PluginError(f'{where}: there is no setting {name!r}.{did_you_mean(name, known)}')
        try:
            hint = hints.field_type(cls, name)
            values[name] = msgspec.convert(value, hint, dec_hook=_convert_path)
        except msgspec.ValidationError as error:
            raise PluginError(f"{where}: {name} can't be {value!r}. {error}.") from None
        except (NameError, TypeError) as error:
            raise PluginError(f"{describe(cls)}: the type of {name} can't be checked: {error}.") from None
        _refuse_dropped_keys(value, values[name], f'{where}, in {name}')
    try:
        return cls(**values)
    except (TypeError, ValueError) as error:
        raise PluginError(f'{where}: {error}') from None


def _convert_path(cls: type, value: Any) -> Any:
    return Path(value) if cls is Path and isinstance(value, str) else value


def _refuse_dropped_keys(given: Any, built: Any, where: str) -> None:
    """msgspec passes over the unknown keys of a nested dataclass in silence."""
    pairs: Iterable[tuple[Any, Any]] = ()
    if isinstance(given, Mapping) and dataclasses.is_dataclass(built):
        known = [spec.name for spec in dataclasses.fields(built)]
        if unknown := [name for name in given if name not in known]:
            raise PluginError(f'{where}: there is no setting {unknown[0]!r}.{did_you_mean(unknown[0], known)}')
        pairs = [(value, getattr(built, name)) for name, value in given.items()]
    elif isinstance(given, Mapping) and isinstance(built, Mapping):
        pairs = zip(given.values(), built.values(), strict=False)
    elif isinstance(given, list | tuple) and isinstance(built, list | tuple):
        pairs = zip(given, built, strict=False)
    for pair in pairs:
        _refuse_dropped_keys(*pair, where)
