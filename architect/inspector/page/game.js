// What all the panels share: the game that is shown, the user's choices, and the polling that keeps both fresh.

import { h, setAttribute } from './dom.js';
import { isOpen, refused, send } from './socket.js';

/** The user's choices, which outlive a reload of the page. The path holds the secret, so each run has its own. */
export const saved = {
  game: null, tab: 'Entities', entity: null, query: '', tree: false, folded: [], eventFilter: '', hiddenEvents: [],
  ...JSON.parse(sessionStorage.getItem(location.pathname)),
};

export function save(changes) {
  sessionStorage.setItem(location.pathname, JSON.stringify(Object.assign(saved, changes)));
  refresh();
}

export function select(entity) {
  if (isLive()) save({ entity }); // or the list would point at one entity while another is still shown
}

/** The latest replies that more than one panel reads. */
export const game = {};

export function forgetGame() {
  const catalog = { components: [], templates: [] };
  Object.assign(game, { status: null, stopped: null, catalog, query: '', entity: null, plots: [], watches: [] });
}

export const isLive = () => isOpen() && game.status !== null && !game.stopped;

/** The tick that the game has been rewound to, or Infinity. Plots and logs may hold later ones. */
export const rewoundTo = () => (game.status?.timeline?.rewound ? game.status.tick : Infinity);

export const ask = (op, args) => send({ op, game: saved.game, ...args });

/** Asks for a change, and has every view show its effect at once. */
export const change = (op, args) => ask(op, args).finally(refresh);

/** Like `change`, for a button with no place of its own for a message. */
export const act = (op, args) => change(op, args).catch(refused(toast));

export function toast({ message }) {
  const element = h('.toast', { role: 'alert' }, message);
  document.querySelector('.toast')?.remove();
  document.body.append(element);
  setTimeout(() => element.remove(), 6000);
}

/** Returns why the game doesn't allow 'edit' or 'rewind', or anything at all ('game'). Null means that it does. */
export function whyNot(need) {
  if (game.stopped) return 'The game has stopped.';
  return isLive() ? (game.status.disabled[need] ?? null) : 'The page is not connected to the game.';
}

/** Marks a control to be disabled, with the reason as its tooltip, whenever `whyNot(need)` has one. */
export function needs(need, control) {
  Object.assign(control.dataset, { needs: need, title: control.title });
  updateDisabled([control]);
  return control;
}

export function updateDisabled(controls = document.querySelectorAll('[data-needs]')) {
  for (const control of controls) {
    const reason = whyNot(control.dataset.needs);
    control.disabled = reason !== null;
    setAttribute(control, 'title', reason ?? (control.dataset.title || null));
  }
}

const polls = new Set();

/** Runs `job` about every `ms`, one run at a time, while `element` can be seen. It ends when the element is removed. */
export function poll(element, ms, job, ready = isLive) {
  polls.add({ element, ms, job, ready, due: 0, busy: false });
}

export function refresh() {
  for (const each of polls) each.due = 0;
  setTimeout(runPolls);
}

function runPolls() {
  if (document.hidden) return;
  for (const each of polls) {
    if (!each.element.isConnected) polls.delete(each);
    else if (!each.busy && each.due <= performance.now() && each.ready() && each.element.checkVisibility()) run(each);
  }
}

async function run(each) {
  const start = performance.now();
  Object.assign(each, { busy: true, due: Infinity });
  try {
    await each.job().catch(refused((error) => ['offline', 'no_game'].includes(error.code) || toast(error)));
  } finally {
    // A game that is slow to answer is asked less often. A `refresh` during the run has already set `due` to 0.
    each.due = Math.min(each.due, start + Math.max(each.ms, 1.5 * (performance.now() - start)));
    each.busy = false;
  }
}

forgetGame();
setInterval(runPolls, 25);
