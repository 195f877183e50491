// The Errors tab: each different error once, newest first, with its traceback.

import { h, icon, setText, sync } from './dom.js';
import { count } from './format.js';
import { ask, poll } from './game.js';
import { emptyState, pane } from './widgets.js';

export function errorsTab() {
  const list = h('div');
  const none = emptyState('No errors', 'An error in a task, a timer or a listener appears here, with its traceback.');
  const element = pane('', 'Errors', null, h('.scroll', list, none.element));
  poll(element, 500, async () => {
    const errors = (await ask('errors')).toReversed();
    const keyOf = ({ n, type, where }) => [n, type, where].join();
    sync(list, errors, keyOf, (error) => createError(error, error === errors[0]));
    none.show(!errors.length);
  });
  return element;
}

function createError({ type, where }, open) {
  const [text, times, ticks, traceback] = [h('span.message'), h('span.badge.danger'), h('span.dim'), h('pre')];
  const summary = h('summary', icon('fold'), times, h('strong', type), text, h('span.mono', where), ticks);
  function update(error) {
    const [first, last] = [count(error.first_tick), count(error.last_tick)];
    setText(text, error.message);
    setText(times, count(error.count));
    setText(ticks, first === last ? `tick ${first}` : `ticks ${first} to ${last}`);
    setText(traceback, error.traceback);
  }
  return { element: h('details.error', { open }, summary, traceback), update };
}
