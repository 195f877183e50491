"""Reading the game's code and data for the modules that they import, and for text that may name a file."""

import ast
import html
import re
import warnings
from collections.abc import Iterator
from pathlib import Path

from ...base.text import decode

_PLACEHOLDER = re.compile(r'\{[^{}]*\}|%\d*[sd]')
_VALUES = r'"([^"\n]+)"', r"'([^'\n]+)'", r'[^,:;=<>\[\]{}"#\t\r\n]+', r'(?m)(?::|^\s*-) +(.+)'
"""Ways to cut a value out of YAML, JSON, TOML, CSV or XML. A wrong cut does no harm, as it names no file."""


def parse(path: Path) -> ast.Module:
    """A file with a syntax error counts as empty. The game has booted, so it didn't need that file."""
    try:
        with warnings.catch_warnings(action='ignore'):
            return ast.parse(decode(path.read_bytes(), 'replace'))
    except (SyntaxError, ValueError):
        return ast.Module([], [])


def imports_in(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """Each name that may be a module, after the number of its leading dots. Imports inside functions count too."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.level, node.module or ''
            names = (alias.name for alias in node.names if alias.name != '*')
            yield from ((node.level, f'{node.module}.{name}' if node.module else name) for name in names)


def has_compiled_query(tree: ast.Module) -> bool:
    return any(isinstance(node, ast.keyword) and ast.unparse(node) == 'compiled=True' for node in ast.walk(tree))


def strings_in_code(tree: ast.Module) -> Iterator[str]:
    """Each string, with `*` for the parts that are computed."""
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            yield ''.join(str(part.value) if isinstance(part, ast.Constant) else '*' for part in node.values)
        elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            yield _sum_of(node)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield _PLACEHOLDER.sub('*', node.value)


def _sum_of(node: ast.expr) -> str:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _sum_of(node.left) + _sum_of(node.right)
    return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else '*'


def strings_in_data(path: Path) -> Iterator[str]:
    """The values in a text file of any format. An image or a sound has none."""
    with path.open('rb') as file:
        if '\0' in decode(file.read(1024), 'replace'):
            return
    text = html.unescape(decode(path.read_bytes(), 'replace')).replace('\\/', '/')
    text = re.sub(r'\\u([0-9a-fA-F]{4})', lambda escape: chr(int(escape[1], 16)), text)
    for pattern in _VALUES:
        yield from (value.strip() for value in re.findall(pattern, text))
