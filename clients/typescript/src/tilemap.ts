/**
 * Reads a replicated `TileMap`. It is an entry of its own, so that a game without maps doesn't load zlib.
 *
 *     const client = new Client<Game>(url, { patches: { Grid: patchGrid } });
 *     const map = new TileMap(room.world.get(entity, 'TileMap').grid); // and again in `onChange`
 */

import { unzlibSync, zlibSync } from 'fflate';
import type { Fields } from './game.ts';
import { ensure } from './listeners.ts';
import { decode } from './msgpack.ts';
import { readAny } from './read.ts';

/** A cell holds a tile's id in the bits of `ID_MASK`, and its flips above them, as in Tiled. */
export const [FLIP_X, FLIP_Y, FLIP_DIAGONAL, ID_MASK] = [2 ** 31, 2 ** 30, 2 ** 29, 2 ** 28 - 1];
const FORCED_SOLID = 1;
const TINY = 1e-9;

/** The `grid` of a `TileMap` component. A server always sends both fields. */
export interface Grid {
  design?: Uint8Array;
  cells?: Uint8Array[];
}

type Point = [x: number, y: number];
type Polygon = Point[];

// These are the classes of architect/plugins/tilemap/design.py, which explains each field. A server leaves out a field
// that has its default. That is empty, zero or false, unless a comment says otherwise.

export interface Tile {
  image?: string;
  area?: [left: number, top: number, width: number, height: number];
  transparent?: string;
  color?: string;
  /** The default is a cell's. */
  size?: Point;
  offset?: Point;
  frames?: [tile: number, seconds: number][];
  solid?: boolean;
  shapes?: Polygon[];
  one_way?: boolean;
  /** The default is 1. */
  cost?: number;
  kind?: string;
  properties?: Fields;
}

interface Tileset {
  first: number;
  count: number;
  columns: number;
  tile: Tile;
  spacing?: number;
}

export interface MapObject {
  id?: number;
  name?: string;
  kind?: string;
  x?: number;
  y?: number;
  width?: number;
  height?: number;
  rotation?: number;
  points?: Polygon;
  shapes?: Polygon[];
  tile?: number;
  /** The default is true. */
  visible?: boolean;
  one_way?: boolean;
  properties?: Fields;
}

export interface MapLayer {
  name: string;
  kind: 'tiles' | 'objects' | 'image';
  visible: boolean;
  opacity: number;
  tint?: string;
  draw_layer: number;
  offset: Point;
  parallax: Point;
  solid?: boolean;
  image?: Tile;
  repeat?: [x: boolean, y: boolean];
  objects?: MapObject[];
  properties?: Fields;
}

const LAYER = { kind: 'tiles', visible: true, opacity: 1, draw_layer: -100, offset: [0, 0], parallax: [1, 1] };

interface Design {
  columns: number;
  rows: number;
  tile_width: number;
  tile_height: number;
  layers: MapLayer[];
  tilesets?: Tileset[];
  tiles?: Map<number, Tile>;
  properties?: Fields;
  background?: string;
}

/** A map at one moment. An edit gives the component a new `grid`, so build a new one then. */
export class TileMap {
  readonly columns: number;
  readonly rows: number;
  readonly tileSize: [width: number, height: number];
  /** From the back to the front. */
  readonly layers: MapLayer[];
  /** The map's own properties in Tiled. */
  readonly properties: Fields;
  /** The map's background colour in Tiled, if it has one. */
  readonly background: string | undefined;
  readonly #design: Design;
  /** The cells of each of the layers, and then those that `set_solid` wrote. */
  readonly #cells: Uint32Array[];
  #solid?: Uint8Array;

  constructor(grid: Grid) {
    const design = designOf(grid);
    this.columns = design.columns;
    this.rows = design.rows;
    this.tileSize = [design.tile_width, design.tile_height];
    this.layers = design.layers;
    this.properties = design.properties ?? {};
    this.background = design.background;
    this.#design = design;
    this.#cells = (grid.cells ?? []).map(unpack);
  }

  /** Returns the id of the tile in a cell, without its flips. It is 0 for an empty cell, and off the map. */
  tile(layer: number | string, column: number, row: number): number {
    return this.cell(layer, column, row) & ID_MASK;
  }

  /** Like `tile`, with the flips. A layer is given by its name or its index. */
  cell(layer: number | string, column: number, row: number): number {
    const { layers } = this;
    const cells = this.#cells[layers.findIndex(({ kind, name }, i) => kind === 'tiles' && [i, name].includes(layer))];
    if (!cells) {
      const names = layers.filter(({ kind }) => kind === 'tiles').map(({ name }) => name);
      throw new RangeError(`The map has no tile layer ${layer}. Its tile layers are: ${names.join(', ')}.`);
    }
    return cells[this.#indexOf(column, row)] ?? 0;
  }

  /** Returns the image, the properties and the shapes of the tile with this id, if the map has one. */
  tileInfo(id: number): Tile | undefined {
    const own = this.#design.tiles?.get(id);
    const tileset = this.#design.tilesets?.findLast(({ first }) => first <= id);
    if (own || !tileset || id >= tileset.first + tileset.count) return own;
    const { first, columns, tile, spacing = 0 } = tileset;
    const [left, top, width, height] = tile.area ?? [0, 0, 0, 0];
    const [column, row] = [(id - first) % columns, Math.floor((id - first) / columns)];
    return { ...tile, area: [left + column * (width + spacing), top + row * (height + spacing), width, height] };
  }

  /** Returns whether any part of a cell is solid, by a tile, an object or `set_solid`. Nothing off the map is. */
  isSolid(column: number, row: number): boolean {
    const index = this.#indexOf(column, row);
    const forced = this.#cells.at(-1)?.[index];
    this.#solid ??= this.#findSolid();
    return forced ? forced === FORCED_SOLID : this.#solid[index] === 1;
  }

  /** It is -1 off the map. */
  #indexOf(column: number, row: number): number {
    if (!Number.isInteger(column) || !Number.isInteger(row)) {
      throw new TypeError(`A cell is two whole numbers, not (${column}, ${row}). Divide by tileSize, and round down.`);
    }
    return column >= 0 && column < this.columns && row >= 0 && row < this.rows ? row * this.columns + column : -1;
  }

  #findSolid(): Uint8Array {
    const solid = new Uint8Array(this.columns * this.rows);
    const mark = (covered: Point[], column: number, row: number) => {
      for (const [right, down] of covered) {
        const index = this.#indexOf(column + right, row + down);
        if (index >= 0) solid[index] = 1;
      }
    };
    this.layers.forEach((layer, i) => {
      for (const { shapes = [] } of layer.objects ?? []) mark(this.#cellsUnder(shapes), 0, 0);
      const stamps = new Map<number, Point[]>(); // a large or shifted tile also covers its neighbours
      this.#cells[i]?.forEach((cell, index) => {
        if (!cell) return;
        const covered = ensure(stamps, cell, () => this.#cellsUnder(this.#shapesOf(cell, layer)));
        mark(covered, index % this.columns, Math.floor(index / this.columns));
      });
    });
    return solid;
  }

  /** The solid parts of a cell's tile, measured from the cell's top left corner. */
  #shapesOf(cell: number, layer: MapLayer): Polygon[] {
    const { shapes, size = this.tileSize, offset = [0, 0], solid, one_way } = this.tileInfo(cell & ID_MASK) ?? {};
    const [left, top] = layer.offset;
    if (!shapes) {
      const [right, bottom] = [left + this.tileSize[0], top + this.tileSize[1]];
      const square = [left, right, right, left].map((x, i): Point => [x, i < 2 ? top : bottom]);
      return solid || one_way || layer.solid ? [square] : [];
    }
    const turned = ([x, y]: Point): Point => (cell & FLIP_DIAGONAL ? [y, x] : [x, y]);
    const [width, height] = turned(size);
    const placed = ([x, y]: Point): Point => [
      (cell & FLIP_X ? width - x : x) + (left + offset[0]),
      (cell & FLIP_Y ? height - y : y) + (top + (offset[1] + this.tileSize[1] - height)),
    ];
    return shapes.map((shape) => shape.map(turned).map(placed));
  }

  /** The columns and rows in which a polygon has some area, or a line has some length. */
  #cellsUnder(shapes: Polygon[]): Point[] {
    const covered: Point[] = [];
    for (const shape of shapes) {
      for (const [row, strip] of slices(shape, 1, this.tileSize[1], this.rows)) {
        for (const [column, piece] of slices(strip, 0, this.tileSize[0], this.columns)) {
          const [left, top] = [column * this.tileSize[0], row * this.tileSize[1]]; // small numbers round less
          const parts = edges(piece.map(([x, y]) => [x - left, y - top])).map(([[ax, ay], [bx, by]]) => {
            return shape.length === 2 ? Math.hypot(bx - ax, by - ay) : ax * by - bx * ay;
          });
          if (Math.abs(parts.reduce((a, b) => a + b, 0)) > TINY) covered.push([column, row]);
        }
      }
    }
    return covered;
  }
}

/** Returns a grid with the server's `set_tile` and `set_solid` applied. Give it to a `Client` in `patches`. */
export function patchGrid(grid: Grid, patch: [layer: number, runs: [number, number, number[]][]][]): Grid {
  const [{ columns }, cells] = [designOf(grid), [...(grid.cells ?? [])]];
  for (const [layer, runs] of patch) {
    const edited = unpack(cells[layer] as Uint8Array);
    for (const [column, row, run] of runs) edited.set(run, row * columns + column);
    cells[layer] = zlibSync(new Uint8Array(edited.buffer), { level: 0 }); // it is never sent, so only speed counts
  }
  return { ...grid, cells };
}

function designOf(grid: Grid): Design {
  if (!grid?.design) throw new TypeError("This is not a map's grid. Give the `grid` of a TileMap component.");
  const design = readAny(decode(grid.design));
  return { ...design, layers: (design.layers ?? []).map((layer: Fields) => ({ ...LAYER, ...layer })) };
}

function unpack(data: Uint8Array): Uint32Array {
  return data.length ? new Uint32Array(unzlibSync(data).slice().buffer) : new Uint32Array();
}

/** Cuts a shape into the columns (axis 0) or rows (axis 1) that it crosses, up to `count` of them either side of 0. */
function* slices(shape: Polygon, axis: 0 | 1, size: number, count: number): Generator<[number, Polygon]> {
  const places = shape.map((point) => point[axis] / size);
  const first = Math.floor(Math.min(...places));
  const stop = Math.max(Math.ceil(Math.max(...places)), first + 1);
  for (let i = Math.max(first, -count); i < Math.min(stop, count); i++) {
    yield [i, clip(clip(shape, axis, i * size, 1), axis, (i + 1) * size, -1)];
  }
}

/** What lies on one side of a vertical or horizontal line, by Sutherland and Hodgman's method. */
function clip(shape: Polygon, axis: 0 | 1, limit: number, side: number): Polygon {
  const across = axis ? 0 : 1;
  return edges(shape).flatMap(([a, b]) => {
    const [fromA, fromB] = [(a[axis] - limit) * side, (b[axis] - limit) * side];
    const kept = fromA >= 0 ? [a] : [];
    const other = a[across] + ((b[across] - a[across]) * fromA) / (fromA - fromB);
    if (fromA * fromB < 0) kept.push(axis ? [other, limit] : [limit, other]);
    return kept;
  });
}

function edges(shape: Polygon): [Point, Point][] {
  return shape.map((point, i) => [shape.at(i - 1) as Point, point]);
}
