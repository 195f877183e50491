"""What one cell of a spreadsheet may mean: a number in some country's notation, a list, or a mapping."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from ...base.codec import CodecError, Text
from ..problems import ParseError

_GROUP = "[ '\u2019\xa0\u202f\u2009]"
_AMBIGUOUS = re.compile(r'[-+]?[1-9]\d{0,2}[.,]\d{3}')
_WITH_POINT = re.compile(rf'[-+]?(\d+|[1-9]\d{{0,2}}((,|{_GROUP})\d{{3}})+)(\.\d+)?([eE][-+]?\d+)?')
_WITH_COMMA = re.compile(rf'[-+]?(\d+|[1-9]\d{{0,2}}((\.|{_GROUP})\d{{3}})+)(,\d+)?([eE][-+]?\d+)?')


class Cells:
    """Reads the cells of one file."""

    def __init__(self, delimiter: str, cells: Iterable[str]) -> None:
        self._sources: dict[int, tuple[Any, Text]] = {}
        self.lone_values: set[int] = set()
        """The ids of the rows of a table that has only a name and one value. Each may stand for that value."""
        numbers = {cell for cell in cells if ('.' in cell or ',' in cell) and not _AMBIGUOUS.fullmatch(cell)}
        seen = [mark for mark, style in (('.', _WITH_POINT), (',', _WITH_COMMA)) if any(map(style.fullmatch, numbers))]
        # Where the decimal mark is a comma, spreadsheets save with semicolons.
        marks = seen or {',': ['.'], ';': [',']}.get(delimiter, [])
        self._decimal_mark = marks[0] if len(marks) == 1 and (marks[0], delimiter) != (',', ',') else None

    def value(self, cell: str) -> Any:
        """A cell in brackets or braces is a list or a mapping, as in YAML. Any other is a word."""
        if cell[0] + cell[-1] in ('[]', '{}') and (data := parse_flow(cell)) is not None:
            self._sources[id(data)] = data, Text(cell)
            return data
        return Text(cell)

    def source(self, data: Any) -> Any:
        """The cell that a value was made from, for a text field: `[Boss]` may be a title."""
        return self._sources[id(data)][1] if id(data) in self._sources else data

    def number(self, cell: Text, *, whole: bool = False) -> Text:
        """The cell with a decimal point and no separators, if it is a number. Raises CodecError if it may be two."""
        if _AMBIGUOUS.fullmatch(cell):
            thousands, decimal = re.sub('[.,]', '', cell), cell.replace(',', '.')
            if self._decimal_mark and self._decimal_mark in cell:
                return cell if whole else Text(decimal)
            if self._decimal_mark and whole:
                return Text(thousands)
            raise CodecError(
                f'{str(cell)!r} may be {thousands} or {float(decimal):g}.\n'
                f'  Write {thousands} with no separator, or {cell}0 with one more decimal place.'
            )
        if _WITH_POINT.fullmatch(cell):
            return Text(re.sub(f',|{_GROUP}', '', cell))
        if _WITH_COMMA.fullmatch(cell):
            return Text(re.sub(rf'\.|{_GROUP}', '', cell).replace(',', '.'))
        return cell


def is_one_number(cell: str, *, whole: bool) -> bool:
    """Whether a cell that has commas in it may be one number, and not a list of them."""
    if ',' not in cell:
        return False
    return bool(_WITH_POINT.fullmatch(cell) or (not whole and _WITH_COMMA.fullmatch(cell)))


def as_list(cell: str) -> list[Any]:
    """Items are separated by line breaks, `|`, `;` or commas: the first of those that the cell has."""
    if cell[0] + cell[-1] == '()' and type(items := parse_flow(f'[{cell[1:-1]}]')) is list:  # as Python writes a tuple
        return items
    if mark := next((mark for mark in '\n|;' if mark in cell), None):
        items = cell.split(mark)
    else:
        items = re.split(r'(?<!\d),|,(?!\d)' if ', ' in cell else ',', cell)  # "1,5, 2,5" is two numbers
    return [Text(item.strip()) for item in items if item.strip()] or [Text(cell)]


def as_mapping(cell: Text) -> Any:
    """`gold: 30, potion: 2` as a dict. Any other cell is returned unchanged."""
    data = parse_flow(f'{{{cell}}}') if ': ' in cell else None
    return cell if data is None else data


def parse_flow(text: str) -> Any:
    """The list or mapping that YAML reads in the text, or None."""
    from .yaml_reader import parse_yaml  # so that PyYAML is imported only when it is needed

    with suppress(ParseError):
        # With no aliases, a file of many cells can't stand for more values than it holds.
        tree = parse_yaml(text)
        if not (tree.mistakes or tree.aliased or isinstance(tree.data, str)):
            return tree.data
    return None
