/** The picture. */

import type { Room } from '@architect-ecs/client';
import type { TileMap } from '@architect-ecs/client/tilemap';
import { STICK_RADIUS, sticks } from './controls.ts';
import type { Game } from './game.generated.ts';
import { canvas } from './page.ts';
import { HEALTH, RADIUS } from './step.ts';
import { plus, type Vector, vector } from './vector.ts';

const FADE_MS = 160;
const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
let flashes: { born: number; paint: (age: number) => void }[] = [];

export function addTracer(from: Vector, to: Vector, color: string): void {
  flashes.push({ born: performance.now(), paint: (age) => line(from, to, color, 3 - 2 * age) });
}

export function addBurst(at: Vector): void {
  flashes.push({ born: performance.now(), paint: (age) => disc(at, 12 + 14 * age, 'red') });
}

/** Maps the arena to the screen. All of it fits, and on an upright screen it is turned to stand upright too. */
export function viewOf({ columns, rows, tileSize: [size] }: TileMap): DOMMatrix {
  const sides = [canvas.clientWidth, canvas.clientHeight];
  const scale = Math.min(Math.max(...sides) / columns, Math.min(...sides) / rows) / size;
  return new DOMMatrix()
    .translate(canvas.clientWidth / 2, canvas.clientHeight / 2)
    .rotate(canvas.clientHeight > canvas.clientWidth ? 90 : 0)
    .scale(scale)
    .translate((-columns * size) / 2, (-rows * size) / 2);
}

export function draw(room: Room<Game>, map: TileMap): void {
  const [view, screen] = [viewOf(map), new DOMMatrix().scale(devicePixelRatio)];
  const pixels = (length: number) => Math.round(length * devicePixelRatio);
  const [width, height] = [pixels(canvas.clientWidth), pixels(canvas.clientHeight)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  pen.reset();
  const fighters = room.interpolation.query('Transform', 'Fighter', 'Shape');

  pen.setTransform(screen.multiply(view));
  drawMap(map);
  flashes = flashes.filter(({ born }) => performance.now() < born + FADE_MS);
  for (const { born, paint } of flashes) {
    const age = Math.min((performance.now() - born) / FADE_MS, 1);
    pen.globalAlpha = 1 - age;
    paint(age);
  }
  pen.globalAlpha = 1;
  for (const [entity, at, , { color }] of fighters) {
    if (entity === room.entity) disc(at, RADIUS + 7, '#ffffff30');
    line(at, plus(at, vector(Math.cos(at.heading), Math.sin(at.heading)), RADIUS + 10), 'white', 5);
    disc(at, RADIUS, String(color));
  }

  pen.setTransform(screen); // so that text stays upright, and keeps its size
  Object.assign(pen, { font: '12px system-ui', textAlign: 'center' });
  for (const [, at, { name, health }] of fighters) {
    const { x, y } = plus(view.transformPoint(at), vector(0, -1), RADIUS * Math.hypot(view.a, view.b) + 9);
    for (let i = 0; i < HEALTH; i++) disc(vector(x + 4 * (2 * i + 1 - HEALTH), y), 3, i < health ? '#7ee787' : '#555');
    pen.fillStyle = 'white';
    const half = Math.min(pen.measureText(name).width / 2, 80);
    pen.fillText(name, Math.min(Math.max(x, half), canvas.clientWidth - half), y - 8, 2 * half); // it stays on screen
  }
  for (const { center, tilt } of sticks.values()) {
    disc(center, STICK_RADIUS, '#ffffff20');
    disc(plus(center, tilt, STICK_RADIUS), STICK_RADIUS / 2, '#ffffff50');
  }
}

function drawMap(map: TileMap): void {
  const [size] = map.tileSize;
  for (let row = 0; row < map.rows; row++) {
    for (let column = 0; column < map.columns; column++) {
      pen.fillStyle = map.isSolid(column, row) ? '#2f3a4f' : '#151b26';
      pen.fillRect(column * size + 0.5, row * size + 0.5, size - 1, size - 1);
    }
  }
}

function disc({ x, y }: Vector, radius: number, color: string): void {
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

function line(from: Vector, to: Vector, color: string, width: number): void {
  Object.assign(pen, { strokeStyle: color, lineWidth: width, lineCap: 'round' });
  pen.beginPath();
  pen.moveTo(from.x, from.y);
  pen.lineTo(to.x, to.y);
  pen.stroke();
}
