"""Maps that are written as rows of characters. A character's code is the id of its tile, and a space is empty."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from ... import UsageError, checked_amount
from ...host import Color, check_color
from .design import Design, MapLayer, Polygon, Tile

_WALL_COLOR = '#6b7280'


def tile_id(character: str) -> int:
    if len(character) != 1:
        raise UsageError(f'A tile is one character, not {character!r}.')
    return 0 if character == ' ' else ord(character)


def _as_text(color: Color) -> str:
    if color != '':  # which makes a wall invisible
        check_color(color)
    return color if isinstance(color, str) else f'#{bytes(map(int, color)).hex()}'


def _as_polygons(shapes: Iterable[Polygon]) -> tuple[Polygon, ...]:
    try:
        return tuple(tuple((float(x), float(y)) for x, y in shape) for shape in shapes)
    except (TypeError, ValueError):
        raise UsageError(f'shapes= takes a list of polygons, as in [[(0, 8), (8, 0)]], not {shapes!r}.') from None


def read_rows(
    rows: Sequence[str],
    solid: Iterable[str] = '#',
    tile_size: float = 32,
    one_way: Iterable[str] = '',
    shapes: Mapping[str, Iterable[Polygon]] | None = None,
    costs: Mapping[str, float] | None = None,
    images: Mapping[str, str] | None = None,
    colors: Mapping[str, Color] | None = None,
) -> tuple[Design, list[list[list[int]]]]:
    if isinstance(rows, str) or not all(isinstance(row, str) for row in rows):
        raise UsageError('rows is a list with a text for each row.\n  To split one text, use its splitlines().')
    columns = len(rows[0]) if rows else 0
    for number, row in enumerate(rows):
        if len(row) != columns:
            raise UsageError(f'Row {number} has {len(row)} characters, but row 0 has {columns}.\n  Pad it with spaces.')
    solid, one_way = set(solid), set(one_way)
    shapes, costs, images, colors = shapes or {}, costs or {}, images or {}, colors or {}
    walls = {*solid, *one_way, *shapes}
    tiles = {
        tile_id(key): Tile(
            image=images.get(key, ''),
            color=_as_text(colors[key]) if key in colors else _WALL_COLOR if key in walls else '',
            solid=key in solid,
            one_way=key in one_way,
            shapes=_as_polygons(shapes.get(key, ())),
            cost=checked_amount(costs.get(key, 1), f'The cost of {key!r}', positive=True),
        )
        for key in sorted({*walls, *costs, *images, *colors, *''.join(rows)} - {' '})
    }
    if ' ' in {*walls, *costs, *images, *colors}:
        raise UsageError("A space is an empty cell, which can't be solid or have a look or a cost.\n  Use '.' instead.")
    size = checked_amount(tile_size, 'tile_size', positive=True)
    design = Design(columns, len(rows), size, size, (MapLayer('tiles'),), tiles=tiles)
    return design, [[[*map(tile_id, row)] for row in rows]]
