"""`Conf`: a project's settings."""

from __future__ import annotations

import copy
import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...base.errors import ConfError
from ...base.internal import internal
from ...base.service import ConfKey
from ...base.source import place
from ...base.spelling import did_you_mean, near_miss
from ...event.signal import EventSignal
from .conf_file import read_conf
from .keys import CORE_KEYS
from .project import Project

ConfSource = str | os.PathLike[str] | Mapping[str, Any] | None


class Conf(Mapping[str, Any]):
    """A project's settings, as a mapping from key to value. It is `manager.conf`.

    `source` is a project folder, the path of a conf.py, or a mapping. `defaults` apply to the keys that it doesn't
    set, and `overrides` replace the values that it does. The user's value replaces a key's default, except that a list
    has the default's items and then the user's, each once. Raises `ConfError` for a bad file or value.
    """

    def __init__(
        self,
        source: ConfSource = None,
        *,
        defaults: Mapping[str, Any] | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        self.path: Path | None = None
        """The path of the conf.py, or None if the conf is a mapping."""
        self._project = Project(None)
        self.changed = EventSignal('Emitted with the key and its new value after `set`.')
        self._lines: dict[str, int] = {}
        self._written: list[str]
        """The keys that the user wrote. A default or an override must not hide a misspelling among them."""
        self._defaults: dict[str, Any] = {}
        self._overrides: dict[str, Any] = {}
        given = self._copy(source) if isinstance(source, Conf) else self._read(source)
        self._defaults, self._overrides = (
            {**(defaults or {}), **self._defaults},
            {**self._overrides, **(overrides or {})},
        )
        self._lines = {name: line for name, line in self._lines.items() if name not in (overrides or {})}
        self._given: dict[str, Any] = _copy_containers({**(defaults or {}), **given, **(overrides or {})})
        if odd := [name for name in self._given if not isinstance(name, str)]:
            raise ConfError(f'A conf key is a string, not {odd[0]!r}.')
        self._values = {name: _copy_containers(v) for name, v in self._given.items() if name.isupper() or not self.path}
        self._keys: dict[str, ConfKey] = {}
        self._spelling_checked = False
        for key in CORE_KEYS:
            self.declare(key)

    def _copy(self, other: Conf) -> Mapping[str, Any]:
        self.path, self._project, self._lines, self._written = other.path, other._project, other._lines, other._written
        self._defaults, self._overrides = other._defaults, other._overrides
        return other._given

    def _read(self, source: ConfSource) -> Mapping[str, Any]:
        if isinstance(source, Mapping) or source is None:
            given = source or {}
        else:
            self.path = _find(source)
            self._project = Project(self.path.parent)
            given, self._lines = read_conf(self.path, self._project.package)
        self._written = list(given)
        return given

    def __getitem__(self, name: str) -> Any:
        """Returns a key's value. An unknown key raises an error that is both a `ConfError` and a `KeyError`."""
        try:
            return self._values[name]
        except KeyError:
            raise _NoSuchKey(f'The conf has no key {name!r}.{did_you_mean(name, self)}') from None

    def __iter__(self) -> Iterator[str]:
        """Iterates over the keys."""
        return iter(self._values)

    def __len__(self) -> int:
        """The number of keys."""
        return len(self._values)

    def __contains__(self, name: object) -> bool:
        """Whether the key has a value, from the user or by default."""
        return name in self._values

    @property
    def folder(self) -> Path:
        """The folder that paths in the conf are relative to: the project's, or else the working directory."""
        return self._project.folder or Path.cwd()

    def where(self, name: str) -> str:
        """Returns the key with its file and line, such as `'PLUGINS (conf.py:4)'`, to begin an error message."""
        return f'{name} ({place(self.path, self._lines[name])})' if self.path and name in self._lines else name

    @property
    @internal
    def project(self) -> Project:
        return self._project

    @property
    @internal
    def given(self) -> Mapping[str, Any]:
        """The values at the start, without the keys' defaults."""
        return self._given

    @internal
    def read_again(self) -> Conf:
        """Returns a conf of what the file holds now, with the same defaults and overrides."""
        return Conf(self.path, defaults=self._defaults, overrides=self._overrides) if self.path else Conf(self)

    @internal
    def become(self, other: Conf, *, but: Collection[str] = ()) -> None:
        """Takes the values of another conf, except for the keys in `but`, and is then ready for a new boot."""
        held = {name: self._values[name] for name in but if name in self._values}
        self._given = {name: value for name, value in self._copy(other).items() if name not in but} | {
            name: self._given[name] for name in but if name in self._given
        }
        self._values = {name: _copy_containers(v) for name, v in other.items() if name not in but} | held
        self._keys = {name: key for name, key in self._keys.items() if name in but}
        self._spelling_checked = False
        for key in CORE_KEYS:
            self.declare(key)

    @internal
    def mentions(self, name: str) -> bool:
        """Whether the key is set, or a likely misspelling of it is."""
        return name in self._given or any(near_miss(written, [name]) for written in self._written)

    @internal
    def declare(self, key: ConfKey) -> None:
        """Makes a key known: checks the user's value, or fills in the default."""
        if key.name in self._keys:
            return
        if self._spelling_checked:  # a service that is first asked for after the scan
            self._reject_misspellings([key.name])
        if key.name in self._values:
            self._values[key.name] = _merged(key, self._values[key.name], self.where(key.name))
        else:
            self._values[key.name] = _copy_containers(key.default)
        self._keys[key.name] = key

    @internal
    def check_spelling(self, read_at_boot: Sequence[str]) -> None:
        """Rejects a likely misspelling of a known key that isn't set. Keys declared later get the same check."""
        self._spelling_checked = True
        self._reject_misspellings(self._keys)
        for name in self['HOT_RELOADABLE']:
            if name not in self:
                raise ConfError(
                    f'{self.where("HOT_RELOADABLE")} lists {name!r}, which is not set.{did_you_mean(name, self)}'
                )
            if name in read_at_boot or any(name == key.name for key in CORE_KEYS):
                raise ConfError(f'{self.where("HOT_RELOADABLE")} lists {name}, which is read only at boot.')

    def set(self, name: str, value: Any) -> None:
        """Changes a key while the game runs, and emits `changed` if the value differs.

        Raises `ConfError` if `HOT_RELOADABLE` doesn't list the key, or if the value is not valid.
        """
        if name not in self['HOT_RELOADABLE']:
            fix = '\n  List it in HOT_RELOADABLE.' if name in self else did_you_mean(name, self)
            raise ConfError(f"{name!r} can't be changed while running.{fix}")
        value = _copy_containers(value)
        if name in self._keys:
            value = _merged(self._keys[name], value, name)
        differs = _differ(value, self._values.get(name))
        self._values[name] = value
        if differs:
            self.changed.emit(name, value)

    def _reject_misspellings(self, known: Iterable[str]) -> None:
        unset = [name for name in known if name not in self._written]
        for name in self._written:
            meant = f'MOD_{name}' if f'MOD_{name}' in unset and self._lists_modules(name) else None
            if name not in self._keys and (real := meant or near_miss(name, unset)):
                raise ConfError(
                    f'{self.where(name)} is not a conf key, but looks like a misspelling of one.\n'
                    f'  Did you mean {real!r}? If the key is your own, set {real} too, or rename yours.'
                )

    def _lists_modules(self, name: str) -> bool:
        value = self._given[name]
        return isinstance(value, list | tuple) and any(self._project.has(str(each)) for each in value)


class _NoSuchKey(ConfError, KeyError):
    __str__ = ConfError.__str__  # KeyError's own would print the message in quotes


def _merged(key: ConfKey, value: Any, where: str) -> Any:
    is_list = isinstance(key.default, list)
    if key.name == 'HOT_RELOADABLE' and isinstance(value, set | frozenset):  # in the other lists, order matters
        value = sorted(value, key=str)
    if is_list and isinstance(value, str):
        names = [name.strip() for name in value.split(',') if name.strip()]
        raise ConfError(f'{where} must be a list, not a string.\n  Write {key.name} = {names}.')
    if (is_list and not isinstance(value, list | tuple)) or not _accepts(key, value):
        raise ConfError(f'{where} must be {key.expects}, not {value!r}.')
    if not is_list:
        return value
    items = [*_copy_containers(key.default), *value]
    return [item for position, item in enumerate(items) if item not in items[:position]]


def _accepts(key: ConfKey, value: Any) -> bool:
    try:
        return key.accepts(value)
    except TypeError:  # `lambda port: port > 0` was given a string
        return False


def _differ(one: Any, other: Any) -> bool:
    try:
        return bool(one != other)
    except ValueError:  # NumPy arrays compare item by item
        return True


def _copy_containers(value: Any) -> Any:
    """Copies lists, tuples, dicts and sets, so that two managers made from one mapping share none."""
    if type(value) in (list, tuple):
        return type(value)(map(_copy_containers, value))
    if isinstance(value, dict):
        copied = copy.copy(value)
        for key, item in value.items():
            copied[key] = _copy_containers(item)
        return copied
    return copy.copy(value) if isinstance(value, set) else value


def _find(source: object) -> Path:
    if not isinstance(source, str | os.PathLike):
        raise ConfError(f'conf= takes a folder, the path of a conf.py, or a mapping, not {source!r}.')
    path = Path(source).expanduser()
    if path.is_dir():
        path /= 'conf.py'
    path = path.parent.resolve() / path.name  # a conf.py that is a link belongs to the folder that holds the link
    if not path.is_file():
        lookalikes = sorted(other.name for other in path.parent.glob('[Cc]onf*.py*') if other.name != 'conftest.py')
        can_rename = lookalikes and path.name == 'conf.py'
        fix = f'Rename {lookalikes[0]} to conf.py.' if can_rename else 'Check the path, or run: architect new DIR'
        raise ConfError(f'There is no {path}.\n  {fix}')
    return path
