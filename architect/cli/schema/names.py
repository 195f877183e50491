"""Turns Python's names and values into TypeScript's."""

import json
from collections.abc import Iterable
from typing import Any

_KEYWORDS = """
    abstract any arguments as asserts await bigint boolean break case catch class const continue debugger default delete
    do else enum eval export extends false finally for function if implements import in infer instanceof interface
    intrinsic keyof let never new null number object package private protected public readonly return static string
    super switch symbol this throw true try typeof undefined unique unknown var void while with yield
"""


class Identifiers:
    """Gives out identifiers that are valid and different from each other."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {*_KEYWORDS.split(), *taken}

    def add(self, wanted: str) -> str:
        name = ''.join(letter if f'_{letter}'.isidentifier() else '_' for letter in wanted)
        name = name if name.isidentifier() else f'_{name}'
        while name in self._taken:
            name += '_'
        self._taken.add(name)
        return name


def as_json(value: Any) -> str:
    """JavaScript takes the two Unicode line separators for line breaks, so they are escaped."""
    text = json.dumps(value, ensure_ascii=False, separators=(',', ':'))
    return text.replace('\u2028', r'\u2028').replace('\u2029', r'\u2029')


def quoted(text: str) -> str:
    return "'" + as_json(text)[1:-1].replace('\\"', '"').replace("'", "\\'") + "'"


def property_name(name: str) -> str:
    return name if name.isidentifier() else quoted(name)
