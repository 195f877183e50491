/** One tick of a fighter, exactly as the server does it: `Fighting.act` in shared.py, and then the collision plugin. */

import type { TileMap } from '@architect-ecs/client/tilemap';
import type { Controls, Gun, Transform } from './game.generated.ts';
import { cross, dot, plus, times, type Vector, vector } from './vector.ts';

export const [HEALTH, RADIUS] = [3, 14];
const [SPEED, RELOAD, RANGE] = [240, 0.3, 2000];
/** Shapes that overlap by less than this only touch, so nobody catches on the seam between two tiles. */
const SKIN = 1e-6;
const SLIDES = 4;

/** `free` is the fraction of a move that is made before it. `time` orders hits, and counts the skin. */
type Hit = { time: number; free: number; normal: Vector };

const SIDES = [-1, 1].flatMap((sign) => [vector(sign, 0), vector(0, sign)]);
const CORNERS = [-1, 1].flatMap((sign) => [vector(sign, -1), vector(sign, 1)]);

/** Returns whether the gun fires. */
export function shoot(controls: Controls, gun: Gun, dt: number): boolean {
  gun.reloading = gun.reloading - dt > 1e-9 ? gun.reloading - dt : 0;
  const fires = controls.fire && !gun.reloading;
  if (fires) gun.reloading = RELOAD;
  return fires;
}

/** Moves, and goes on along each wall that it meets. */
export function walk(map: TileMap, controls: Controls, at: Transform, dt: number): void {
  const wish = times(times(controls, SPEED / Math.max(Math.hypot(controls.x, controls.y), 1)), dt);
  at.heading = controls.aim;
  let [move, lastWall] = [wish, vector(0, 0)];
  for (let i = 0; i < SLIDES; i++) {
    const hit = firstHit(map, at, move, RADIUS);
    Object.assign(at, plus(at, move, hit?.free ?? 1));
    if (!hit) return;
    const along = vector(-hit.normal.y, hit.normal.x);
    move = times(along, dot(times(move, 1 - hit.free), along));
    if (dot(move, wish) <= 0 || dot(move, lastWall) < -1e-9) return; // it meets the wall head on, or is in a corner
    lastWall = hit.normal;
  }
}

/** Returns where a shot meets a wall. */
export function trace(map: TileMap, at: Transform): Vector {
  const ray = times(vector(Math.cos(at.heading), Math.sin(at.heading)), RANGE);
  return plus(at, ray, firstHit(map, at, ray, 0)?.free ?? 1);
}

/** Sweeps a circle through the map's solid cells, which are whole squares. */
function firstHit(map: TileMap, from: Vector, move: Vector, radius: number): Hit | undefined {
  const [[size], to, hits] = [map.tileSize, plus(from, move), [] as Hit[]];
  const first = (a: number, b: number) => Math.floor((Math.min(a, b) - radius) / size);
  const last = (a: number, b: number) => Math.floor((Math.max(a, b) + radius) / size);
  for (let row = first(from.y, to.y); row <= last(from.y, to.y); row++) {
    for (let column = first(from.x, to.x); column <= last(from.x, to.x); column++) {
      const center = times(vector(column + 0.5, row + 0.5), size);
      if (map.isSolid(column, row)) hits.push(...hitsOnSquare(plus(from, center, -1), move, radius, size / 2));
    }
  }
  return hits.filter(({ time }) => time >= 0 && time <= 1).sort((a, b) => a.time - b.time)[0];
}

/** `from` is measured from the square's centre. */
function* hitsOnSquare(from: Vector, move: Vector, radius: number, half: number): Generator<Hit> {
  for (const normal of SIDES) {
    const [gap, speed] = [dot(from, normal) - half - radius, -dot(move, normal)];
    const time = (gap + SKIN) / speed;
    const aside = cross(normal, plus(from, move, time));
    if (speed > 0 && Math.abs(aside) <= half) yield { time, free: Math.max(gap / speed, 0), normal };
  }
  const length = Math.hypot(move.x, move.y);
  const way = times(move, 1 / length);
  for (const corner of CORNERS) {
    const toCorner = plus(times(corner, half), from, -1);
    const [ahead, aside] = [dot(way, toCorner), cross(way, toCorner)];
    if (!(ahead > 0 && Math.abs(aside) < radius - SKIN)) continue;
    const distanceTo = (reach: number) => Math.max(ahead - Math.sqrt(reach ** 2 - aside ** 2), 0);
    const away = plus(times(way, distanceTo(radius)), toCorner, -1);
    const normal = times(away, 1 / Math.hypot(away.x, away.y));
    yield { time: distanceTo(radius - SKIN) / length, free: distanceTo(radius) / length, normal };
  }
}
