// The plots of fields, and the watches that say which task changed one.

import { chart } from './chart.js';
import { h, icon, iconButton, setText, sync } from './dom.js';
import { count, fieldName, shortenFloats } from './format.js';
import { act, ask, game, needs, poll, rewoundTo, select } from './game.js';
import { emptyState, liveCheckbox, pane, table } from './widgets.js';

export function monitors() {
  const [plots, watches] = [h('.cards'), h('.cards')];
  const hint = ['Beside a field, ', icon('plot'), ' plots it, and ', icon('watch'), ' shows which task changes it.'];
  const none = emptyState('Nothing is plotted or watched', hint);
  const element = pane('.monitors', 'Plots and watches', null, h('.scroll', plots, watches, none.element));
  poll(element, 200, async () => {
    game.plots = await ask('plots');
    sync(plots, game.plots, keyOf, createPlot);
    game.watches = await ask('watches');
    sync(watches, game.watches, keyOf, createWatch);
    none.show(!game.plots.length && !game.watches.length);
  });
  return element;
}

const keyOf = (monitor) => `${monitor.id} ${fieldName(monitor)}`;

function card(kind, monitor, tools, ...content) {
  const name = fieldName(monitor);
  const close = iconButton('close', `Close the ${kind} of ${name}`, () => act(`un${kind}`, { [kind]: monitor.id }));
  const title = h('button.link', { onclick: () => select(monitor.entity) }, name);
  const header = h('header', icon(kind), title, tools, needs('game', close));
  return h(`article.card.${kind}`, { 'aria-label': `The ${kind} of ${name}` }, header, content);
}

function createPlot(plot) {
  const { element, legend, update } = chart(`${fieldName(plot)} by tick`);
  return { element: card('plot', plot, legend, element), update: (latest) => update({ ...latest, now: rewoundTo() }) };
}

/** Keeps every digit if the change is only in the last few. */
const brief = (text, other) => (shortenFloats(text) === shortenFloats(other) ? text : shortenFloats(text));

function createWatch(watch) {
  const { entity, component, field } = watch;
  const pause = liveCheckbox({}, (on) => act('watch', { entity, component, field, pause: on }));
  const changes = table([
    ['Tick', '.right', ({ tick }) => count(tick)],
    ['Changed by', '.mono', ({ by }) => by],
    ['From', '.mono.value.dim.wraps', (row) => brief(row.old, row.new)],
    ['To', '.mono.value.wraps', (row) => brief(row.new, row.old)],
  ], ({ n }) => n);
  const waiting = h('p.dim.waiting');
  const tools = h('label.check', needs('game', pause.element), 'Pause on change');
  const element = card('watch', watch, tools, h('.scroll', { tabindex: 0 }, changes.element, waiting));
  function update(latest) {
    pause.update(latest.pause);
    const past = latest.changes.filter(({ tick }) => tick <= rewoundTo());
    changes.update(past.toReversed());
    setText(waiting, past.length ? '' : `It is ${latest.text}, and has not changed yet.`);
    element.classList.toggle('fired', game.status?.paused_by === latest.id);
  }
  return { element, update };
}
