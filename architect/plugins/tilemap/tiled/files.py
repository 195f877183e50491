"""One of Tiled's files, and the files and values that it refers to."""

from __future__ import annotations

import json
import os
import re
import struct
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from xml.etree import ElementTree

import imagesize
import msgspec

from .... import did_you_mean
from ....level import DataError, Problem
from . import schema
from .tmx import MAX_DEPTH, as_json

T = TypeVar('T')

MAX_BYTES = 64 * 2**20
_MEASURED = '.png', '.jpg', '.jpeg', '.gif'


class TiledFile:
    """Within `blamed`, a `ValueError` is a mistake in this file."""

    def __init__(self, path: Path, project: Path, parts: list[Path]) -> None:
        self.path, self._project = path, project
        self.parts = parts
        """Every file that has been referred to, by this one or by another of the same map."""

    @contextmanager
    def blamed(self, part: str = '') -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            raise DataError([Problem(self.path, 0, f'{part}: {error}' if part else str(error))]) from None

    def read(self, kind: type[T]) -> T:
        with self.blamed():
            return convert(self._parse(kind.__name__.lower()), kind)

    def beside(self, name: str, what: str) -> TiledFile:
        """The file that this one refers to by a path."""
        path = self._path_of(name)
        if not os.path.isfile(path):
            near = did_you_mean(path.name, [each.name for each in path.parent.glob('*.*')])
            raise ValueError(f'the {what} {name!r} is missing: there is no file {path}.{near}')
        self.parts.append(path)
        return TiledFile(path, self._project, self.parts)

    def image(self, part: schema.Pictured) -> tuple[str, int, int]:
        """An image's path from the project's folder, and its size. As in Tiled, the file's real size counts."""
        path, width, height = self.beside(part.image, 'image').path, 0, 0
        with suppress(OSError, ValueError, struct.error):
            width, height = imagesize.get(path)
        if width <= 0 and path.suffix.lower() not in _MEASURED:
            width, height = part.imagewidth, part.imageheight
        if width <= 0 or height <= 0:
            raise ValueError(f'the image {part.image!r} is damaged, or is not an image.')
        return self._in_project(path), width, height

    def properties(self, part: schema.Part) -> dict[str, Any]:
        if isinstance(part.properties, dict):
            return part.properties
        return {each.name: self._value(each) for each in part.properties}

    def _value(self, given: schema.Property) -> Any:
        if given.type == 'color':
            return color(convert(given.value, schema.Colour))
        if given.type == 'list':
            return [
                self._value(convert({'name': '', **each}, schema.Property))
                for each in convert(given.value, list[dict[str, Any]])
            ]
        if given.type == 'float':
            return convert(given.value, float)
        if given.type == 'file' and given.value:
            return self._in_project(self._path_of(convert(given.value, str)))
        return given.value

    def _path_of(self, name: str) -> Path:
        return Path(os.path.normpath(self.path.parent / name.replace('\\', '/')))

    def _in_project(self, path: Path) -> str:
        return Path(os.path.relpath(path, self._project.resolve())).as_posix()

    def _parse(self, expected: str) -> Any:
        try:
            if self.path.stat().st_size > MAX_BYTES:
                raise ValueError(f'the file is larger than {MAX_BYTES // 2**20} MB.\n  In Tiled, compress its layers.')
            raw = self.path.read_bytes()
            if self.path.suffix.lower() in ('.json', '.tmj', '.tsj', '.tj'):
                return _parse_json(raw)
            root = ElementTree.fromstring(raw)
        except OSError as error:
            near = did_you_mean(self.path.name, [each.name for each in self.path.parent.glob('*.*')])
            raise ValueError(f"the file can't be read: {error.strerror}.{near}") from None
        except (ElementTree.ParseError, LookupError) as error:
            raise ValueError(f'the file is damaged: its XML is invalid: {error}.') from None
        if root.tag != expected:
            raise ValueError(f'expected a Tiled {expected}, but the file holds a <{root.tag}>.')
        return as_json(root)


def _parse_json(raw: bytes) -> Any:
    try:
        data = json.loads(raw)
    except RecursionError:
        raise ValueError(f'it is nested more than {MAX_DEPTH} levels deep.') from None
    except ValueError as error:
        raise ValueError(f'the file is damaged: its JSON is invalid: {error}.') from None
    level = [data]
    for _ in range(2 * MAX_DEPTH + 2):  # a group is a mapping and a list
        parts = (each.values() if type(each) is dict else each for each in level if type(each) in (dict, list))
        level = [item for items in parts for item in items if type(item) in (dict, list)]
    if level:
        raise ValueError(f'it is nested more than {MAX_DEPTH} levels deep.')
    return data


def convert(data: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        raise ValueError(f'the file is damaged: {error}.') from None


def color(text: str) -> str:
    """Tiled writes alpha first, and pygame reads it last."""
    digits = text.removeprefix('#').lower()
    return digits and '#' + digits[-6:] + digits[:-6].removeprefix('ff')


def flag(properties: Mapping[str, Any], *names: str) -> bool:
    """Whether any of these properties is true. Older versions of Tiled have only text."""
    return any(
        re.sub('[ _-]', '', name).lower() in names and str(value).lower() in ('true', '1')
        for name, value in properties.items()
    )
