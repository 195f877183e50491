// The map of the positions of the entities that match the filter. Y points down, as in the game's window.

import { extent, gridLines, painter } from './canvas.js';
import { fill, h, iconButton, setText } from './dom.js';
import { count, short } from './format.js';
import { ask, game, poll, saved, select } from './game.js';
import { refused } from './socket.js';
import { MOST_ROWS } from './tree.js';
import { emptyState, pane } from './widgets.js';

const REACH = 14; // how near a click must be, in pixels
const COLORS = 8;
const COMMON = 6; // this many entities with one label are not named one by one

export function entityMap() {
  const label = 'Map of positions. The arrow keys pan, + and - zoom, and 0 fits.';
  const canvas = h('canvas', { tabindex: 0, role: 'img', 'aria-label': label });
  const [summary, where, key] = [h('span.dim.total'), h('span.where'), h('.key')];
  const none = emptyState('No positions', 'An entity is shown here if it has a component with an x and a y.');
  let map = { points: [] };
  let kinds = new Map();
  let bounds = null; // of all the points since the last fit, so that the map doesn't jitter as they move
  let view = { x: 0, y: 0, scale: 1 };
  let [fitting, pointer, drag] = [true, null, null];

  const toScreen = (x, y) =>
    [(x - view.x) * view.scale + canvas.clientWidth / 2, (y - view.y) * view.scale + canvas.clientHeight / 2];
  const toWorld = (x, y) =>
    [(x - canvas.clientWidth / 2) / view.scale + view.x, (y - canvas.clientHeight / 2) / view.scale + view.y];

  function nearest([x, y]) {
    let [best, least] = [null, REACH];
    for (const point of map.points) {
      const [px, py] = toScreen(point[1], point[2]);
      const distance = Math.hypot(px - x, py - y);
      if (distance < least) [best, least] = [point, distance];
    }
    return best;
  }

  /** The chosen entity may be missing from a sample, or not match the filter. */
  function chosenPoint() {
    const position = game.entity?.components.find(({ name }) => name === map.component);
    const [x, y] = ['x', 'y'].map((axis) => position?.fields.find(({ name }) => name === axis)?.value);
    const own = Number.isFinite(x) && Number.isFinite(y) ? [game.entity.id, x, y] : null;
    return map.points.find(([id]) => id === saved.entity) ?? own;
  }

  const redraw = painter(canvas, (context, width, height, color) => {
    if (fitting && bounds) view = fit(bounds, width, height);
    if (!map.points.length) return;
    const [[left, top], [right, bottom]] = [toWorld(0, 0), toWorld(width, height)];
    const spacing = Math.max(width, height) / 80;
    const span = Math.max(right - left, bottom - top);
    for (const [axis, start] of [left, top].entries()) {
      for (const value of gridLines(start, start + span, spacing)) {
        const at = Math.round(toScreen(value, value)[axis]);
        context.fillStyle = color(value ? 'grid' : 'line');
        context.fillRect(...(axis ? [0, at, width, 1] : [at, 0, 1, height]));
        context.fillStyle = color('faint');
        const isClear = at > 28 && (!axis || at < height - 24); // of the other axis, and of the key
        if (isClear) context.fillText(short(value), ...(axis ? [4, at - 4] : [at + 4, 12]));
      }
    }

    const shown = map.points.map(([id, x, y]) => [id, ...toScreen(x, y)])
      .filter(([, x, y]) => x > -9 && y > -9 && x < width + 9 && y < height + 9);
    const radius = shown.length > 1000 ? 1.6 : shown.length > 150 ? 2.5 : 4;
    context.fillStyle = color('series-0');
    for (const [id, x, y] of shown) {
      if (kinds.size) context.fillStyle = color(kinds.get(id)?.color ?? 'faint');
      context.fill(circle(x, y, radius));
    }

    const taken = []; // a name is left out if it would cover another, or a point
    const name = (text, x, y, style) => {
      const length = context.measureText(text).width;
      const start = x + 10 + length > width ? x - 10 - length : x + 10;
      if (taken.some(([from, to, at]) => Math.abs(at - y) < 11 && from < start + length && start < to)) return;
      taken.push([start - 4, start + length + 4, y]);
      Object.assign(context, { fillStyle: style, strokeStyle: color('sunken'), lineWidth: 3, lineJoin: 'round' });
      context.strokeText(text, start, y + 3.5);
      context.fillText(text, start, y + 3.5);
    };
    const hovered = pointer && !drag?.moved ? nearest(pointer) : null;
    canvas.style.cursor = drag?.moved ? 'grabbing' : hovered ? 'pointer' : 'grab';
    for (const [id, ...at] of [hovered, chosenPoint()].filter(Boolean)) {
      Object.assign(context, { strokeStyle: color('text'), lineWidth: 1.5 });
      context.stroke(circle(...toScreen(...at), radius + 3.5));
      name(`#${id} ${kinds.get(id)?.label ?? ''}`, ...toScreen(...at), color('text'));
    }
    const few = shown.length <= 150 ? shown : [];
    taken.push(...few.map(([, x, y]) => [x - radius, x + radius, y]));
    for (const [id, x, y] of few) if (kinds.get(id)?.count < COMMON) name(kinds.get(id).label, x, y, color('dim'));
    setText(where, pointer ? toWorld(...pointer).map((part) => short(part, 4)).join(', ') : '');
  });

  function pan(right, down) {
    view = { ...view, x: view.x + right / view.scale, y: view.y + down / view.scale };
    fitting = false;
    redraw();
  }

  /** Zooms, and keeps what is at this place on the screen where it is. */
  function zoom(factor, at = [canvas.clientWidth / 2, canvas.clientHeight / 2]) {
    const before = toWorld(...at);
    view.scale = Math.min(Math.max(view.scale * factor, 1e-9), 1e9);
    const [x, y] = toScreen(...before);
    pan(x - at[0], y - at[1]);
  }

  function refit() {
    [fitting, bounds] = [true, grow(null, map.points)];
    redraw();
  }

  canvas.onpointerdown = (event) => {
    pointer = [event.offsetX, event.offsetY];
    drag = { from: pointer, moved: false, target: nearest(pointer) }; // it may have moved on by the release
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = ({ offsetX: x, offsetY: y }) => {
    if (drag) drag.moved ||= Math.hypot(x - drag.from[0], y - drag.from[1]) > 4;
    if (drag?.moved) pan(pointer[0] - x, pointer[1] - y);
    pointer = [x, y];
    redraw();
  };
  canvas.onpointerup = canvas.onpointercancel = canvas.onpointerleave = ({ type }) => {
    if (type === 'pointerup' && drag?.target && !drag.moved) select(drag.target[0]);
    [drag, pointer] = [null, type === 'pointerup' ? pointer : null];
    redraw();
  };
  canvas.addEventListener('wheel', (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY / 500), [event.offsetX, event.offsetY]);
  }, { passive: false });
  canvas.onkeydown = (event) => {
    const step = { ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40] }[event.key];
    const factor = { '+': 1.25, '=': 1.25, '-': 0.8 }[event.key];
    if (step) pan(...step);
    else if (factor) zoom(factor);
    else if (event.key === '0') refit();
  };

  let named = { at: 0 };
  async function load() {
    const { query } = game;
    map = await ask('map', { query });
    bounds = grow(query === named.query ? bounds : null, map.points);
    const sampled = map.points.length < map.total ? `${count(map.points.length)} of ` : '';
    setText(summary, map.component ? `${sampled}${count(map.total)} by ${map.component}` : '');
    none.show(!map.points.length);
    redraw();
    if (query === named.query && performance.now() < named.at + 1000) return;
    named = { query, at: performance.now() };
    const page = map.total <= MOST_ROWS ? await ask('entities', { query, limit: MOST_ROWS }) : { rows: [] };
    const onMap = page.rows.filter(({ id }) => map.points.some((point) => point[0] === id));
    kinds = kindsOf(onMap);
    fill(key, [...new Set(kinds.values())].filter((kind) => kind.count >= COMMON).map(keyItem));
  }

  const tools = [summary, iconButton('fit', 'Fit the map', refit)];
  const element = pane('.map', 'Map', tools, h('.surface', canvas, key, where, none.element));
  poll(element, 100, () => load().catch(refused(() => {}))); // the list shows what is wrong with a query
  return element;
}

function circle(x, y, radius) {
  const path = new Path2D();
  path.arc(x, y, radius, 0, 2 * Math.PI);
  return path;
}

/** Gives each entity its label and that label's colour. A label that many share goes in the key, and not on the map. */
function kindsOf(rows) {
  const byLabel = new Map();
  for (const { label } of rows) {
    if (!byLabel.has(label)) byLabel.set(label, { label, color: `series-${byLabel.size % COLORS}`, count: 0 });
    byLabel.get(label).count++;
  }
  return new Map(rows.map(({ id, label }) => [id, byLabel.get(label)]));
}

function keyItem({ label, color }) {
  const element = h('span', label);
  element.style.setProperty('--dot', `var(--${color})`);
  return element;
}

function grow(bounds, points) {
  if (!points.length) return bounds;
  return [0, 1].map((axis) => extent([...(bounds?.[axis] ?? []), ...points.map((point) => point[axis + 1])]));
}

function fit([[left, right], [top, bottom]], width, height) {
  const scale = Math.min((width * 0.84) / (right - left), (height * 0.84) / (bottom - top));
  return { x: (left + right) / 2, y: (top + bottom) / 2, scale: scale > 0 && scale < Infinity ? scale : 1 };
}
