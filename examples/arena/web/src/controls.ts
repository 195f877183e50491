/** The keyboard, the mouse and two thumb sticks. */

import type { Controls } from './game.generated.ts';
import { canvas } from './page.ts';
import { plus, times, type Vector, vector } from './vector.ts';

export const STICK_RADIUS = 45;
/** How far the right stick goes before it aims and fires. */
const DEAD_ZONE = 0.25;

/** By pointer. A stick appears where a thumb lands, and `tilt` has a length of up to 1. */
export const sticks = new Map<number, { isLeft: boolean; center: Vector; tilt: Vector }>();
const held = new Set<string>();
/** Since the last tick, so that even the shortest click fires. */
const pressed = new Set<string>();
let mouse: Vector | undefined;

function press(code: string): void {
  held.add(code);
  pressed.add(code);
}

addEventListener('keydown', (event) => press(event.code));
addEventListener('keyup', (event) => held.delete(event.code));
addEventListener('blur', () => {
  for (const each of [held, pressed, sticks]) each.clear(); // their releases will go to another window
});
canvas.addEventListener('contextmenu', (event) => event.preventDefault());
canvas.addEventListener('pointerdown', ({ pointerId, pointerType, x, y }) => {
  canvas.setPointerCapture(pointerId);
  mouse = pointerType === 'mouse' ? { x, y } : undefined;
  if (mouse) press('Mouse');
  else sticks.set(pointerId, { isLeft: x < innerWidth / 2, center: { x, y }, tilt: vector(0, 0) });
});
canvas.addEventListener('pointermove', ({ pointerId, pointerType, x, y }) => {
  if (pointerType === 'mouse') mouse = { x, y };
  const stick = sticks.get(pointerId);
  if (!stick) return;
  const drag = plus({ x, y }, stick.center, -1);
  stick.tilt = times(drag, 1 / Math.max(Math.hypot(drag.x, drag.y), STICK_RADIUS));
});
canvas.addEventListener('lostpointercapture', ({ pointerId }) => sticks.delete(pointerId) || held.delete('Mouse'));

/** Sets the controls of the fighter who stands `at`. `view` maps the arena to the screen. */
export function readControls(controls: Controls, at: Vector, view: DOMMatrix): void {
  const isDown = (...codes: string[]) => Number(codes.some((code) => held.has(code) || pressed.has(code)));
  const tiltOf = (isLeft: boolean) => [...sticks.values()].find((stick) => stick.isLeft === isLeft)?.tilt;
  const turned = ({ x, y }: Vector) => (view.b ? vector(y, -x) : vector(x, y)); // with the view, on an upright screen

  const right = isDown('KeyD', 'ArrowRight') - isDown('KeyA', 'ArrowLeft');
  const down = isDown('KeyS', 'ArrowDown') - isDown('KeyW', 'ArrowUp');
  Object.assign(controls, turned(tiltOf(true) ?? vector(right, down)));

  const tilt = tiltOf(false) ?? vector(0, 0);
  const isTilted = Math.hypot(tilt.x, tilt.y) > DEAD_ZONE;
  const aim = isTilted ? turned(tilt) : mouse && plus(view.inverse().transformPoint(mouse), at, -1);
  if (aim) controls.aim = Math.atan2(aim.y, aim.x);
  controls.fire = isTilted || isDown('Mouse', 'Space') > 0;
  pressed.clear();
}
