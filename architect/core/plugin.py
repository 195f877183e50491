"""`@Plugin` and `PluginBase`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, TypeVar

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import InvalidVersion, Version

from ..base.errors import DeclarationError
from ..base.hints import remember_origin
from ..base.misuse import refuse_decorator_as_base
from ..base.service import require_class
from ..base.source import call_site, describe
from ..base.spelling import checked_options
from .declarations import PluginInfo, PluginRoot
from .manager import SubsystemManager

P = TypeVar('P', bound='type[PluginBase]')


class PluginBase(PluginRoot):
    """The base class of plugins. Mark the subclass with `@Plugin`. Every hook is optional."""

    settings: Any = None
    """An instance of the nested `Settings` dataclass, built from `PLUGIN_SETTINGS`."""

    def on_create(self) -> None:
        """Runs when the plugin has been built, before any plugin attaches."""

    def on_attach(self, manager: SubsystemManager) -> None:
        """Runs after the plugins that it depends on have attached, and before any subsystem is built."""

    def on_ready(self, manager: SubsystemManager) -> None:
        """Runs once every subsystem is ready."""

    def on_destroy(self) -> None:
        """Runs when the manager stops, in reverse order of attaching."""


@checked_options
def Plugin(
    name: str, version: str = '0.0.0', *, deps: Mapping[str, str] | Iterable[str] = (), after: Iterable[str] = ()
) -> Callable[[P], P]:
    """Marks a subclass of `PluginBase` as a plugin, which a project turns on in its conf.

    The components and subsystems of its module or package come with it. `deps` maps the plugins that it needs to
    version ranges, or only lists their names. `after` only sets the order: this plugin attaches after those that are
    on. Raises `DeclarationError` for a bad name, version or range.
    """
    here = f'@Plugin ({call_site()})'
    if not isinstance(name, str) or not name:
        raise DeclarationError(f"{here} needs a name first, as in @Plugin('weather').")
    ranges = {dep: deps[dep] if isinstance(deps, Mapping) else '' for dep in _names(deps, 'deps', here)}
    follows = _names(after, 'after', here)
    try:
        parsed = Version(_text(version))
        needs = {dep: SpecifierSet('' if text == '*' else _text(text)) for dep, text in ranges.items()}
    except (InvalidVersion, InvalidSpecifier, TypeError) as error:
        raise DeclarationError(f"{here}: {error}.\n  A version is like '1.2.0', and a range like '>=1.0,<2'.") from None

    def mark(cls: Any) -> Any:
        require_class(cls, 'Plugin')
        remember_origin(cls)
        if not issubclass(cls, PluginBase):
            raise DeclarationError(f'{describe(cls)} is marked @Plugin, so it must inherit from PluginBase.')
        if hasattr(cls, 'Settings') and not dataclasses.is_dataclass(cls.Settings):
            raise DeclarationError(f'{describe(cls)} has a Settings class that is not a dataclass.\n  Add @dataclass.')
        cls.__plugin__ = PluginInfo(cls, name, parsed, needs, follows)
        return cls

    return mark


refuse_decorator_as_base(Plugin, 'Plugin', arguments="('my_plugin')", base='PluginBase')


def _names(given: object, option: str, here: str) -> tuple[str, ...]:
    if isinstance(given, str | Set) or not isinstance(given, Iterable):  # a set's order would differ between runs
        raise DeclarationError(f"{here} takes a list for {option}=, not {given!r}.\n  Write {option}=['weather'].")
    names = tuple(given)
    for name in names:
        if not isinstance(name, str) or name.startswith('$'):
            raise DeclarationError(f"{here} has {name!r} in {option}=.\n  Give a plugin's bare name, as in 'weather'.")
    return names


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f'{value!r} is not a string')
    return value
