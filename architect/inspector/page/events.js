// The Events tab: a log that follows the newest event, and the count of each kind.

import { h } from './dom.js';
import { count, shortenFloats } from './format.js';
import { ask, game, needs, poll, save, saved } from './game.js';
import { emptyState, pane, table } from './widgets.js';

const KEPT = 500;

export function eventsTab() {
  let [rows, after, cleared, source] = [[], 0, 0, null];
  const filter = h('input', {
    type: 'search', value: saved.eventFilter, placeholder: 'Filter by name or text', 'aria-label': 'Filter events',
    'aria-keyshortcuts': '/', maxlength: 200, oninput: () => save({ eventFilter: filter.value }),
  });
  const log = table([
    ['Tick', '.narrow.right.dim', ({ tick }) => count(tick)],
    ['Event', '.narrow.strong', ({ name }) => name],
    ['Fields', '.mono.wraps', ({ text }) => shortenFloats(text)],
  ], ({ n }) => n);
  const kinds = table([
    ['Show', '.narrow', { create: createToggle }],
    ['Event', '.wraps', ([name]) => name],
    ['Count', '.right.dim', ([, number]) => count(number)],
  ], ([name]) => name);
  const none = emptyState('No events', 'Events are recorded while the page is open, and the filters apply.');
  const scroller = h('.scroll', { tabindex: 0 }, log.element, none.element);
  const follow = () => (scroller.scrollTop = scroller.scrollHeight);
  const newest = h('button.link', { hidden: true, onclick: follow }, 'Follow the newest');
  scroller.onscroll = () => (newest.hidden = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 30);
  const clear = h('button.quiet', 'Clear');
  clear.onclick = () => {
    [rows, cleared] = [[], after];
    log.update(rows);
  };

  async function load() {
    const filters = { filter: saved.eventFilter, hide: saved.hiddenEvents };
    const latest = JSON.stringify([filters, game.status.generation]);
    const changed = latest !== source;
    const reply = await ask('events', { ...filters, after: changed ? cleared : after, limit: KEPT });
    kinds.update(Object.entries(reply.counts).sort(([a], [b]) => a.localeCompare(b)));
    if (!newest.hidden && !changed) return; // the log holds still while the user reads further up
    if (reply.last < cleared) return (cleared = 0); // another manager has taken this name, and counts from 1
    [rows, after, source] = [[...(changed ? [] : rows), ...reply.rows].slice(-KEPT), reply.last, latest];
    log.update(rows);
    none.show(!rows.length);
    follow();
  }

  const element = h(
    '.split',
    pane('.log', 'Event log', [newest, needs('game', filter), clear], scroller),
    pane('', 'Kinds', null, h('.scroll', kinds.element)),
  );
  poll(element, 250, load);
  return element;
}

function createToggle([name]) {
  const others = () => saved.hiddenEvents.filter((each) => each !== name);
  const checked = !saved.hiddenEvents.includes(name);
  const element = h('input', { type: 'checkbox', checked, 'aria-label': `Show ${name}` });
  element.onchange = () => save({ hiddenEvents: element.checked ? others() : [...others(), name] });
  return { element: needs('game', element) };
}
