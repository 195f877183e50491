// The parts that several panels are made of.

import { fill, h, setAttribute, setText, sync } from './dom.js';

/** A titled box. `tools` go at the right of the title. */
export function pane(selector, title, tools, ...content) {
  return h(`section.pane${selector}`, { 'aria-label': title }, h('header', h('h2', title), tools), content);
}

/** What a view shows in place of its rows. Call `show(true)` when a reply had none. */
export function emptyState(title, ...hint) {
  const element = h('.empty.unloaded'); // until the first reply, the style sheet says why nothing is here
  const show = (empty) => {
    if (element.classList.contains('unloaded')) fill(element, h('strong', title), h('p', hint));
    element.classList.remove('unloaded');
    element.hidden = !empty;
  };
  return { element, show };
}

/** A place for an error's message, which takes no room while it is empty. */
export const problem = () => h('p.problem', { role: 'alert' });

/**
 * A table whose rows are updated in place. A column is `[title, classes, text]`, where `text(row)` gives its text,
 * or `[title, classes, {create}]`, where `create(row)` gives a view as for `sync`.
 */
export function table(columns, keyOf, classOf = () => null) {
  const body = h('tbody');
  const head = h('tr', columns.map(([title, classes]) => h(`th${classes}`, { scope: 'col' }, title)));
  const element = h('table', { hidden: true }, h('thead', head), body);

  function createRow(first) {
    const cells = columns.map(([, classes, content]) => {
      const view = content.create?.(first);
      const cell = h(`td${classes}`, view?.element);
      return { cell, update: view ? view.update : (row) => setText(cell, content(row) ?? '') };
    });
    const line = h('tr', cells.map(({ cell }) => cell));
    const update = (row) => {
      setAttribute(line, 'class', classOf(row));
      for (const each of cells) each.update?.(row);
    };
    return { element: line, update };
  }

  function update(rows) {
    element.hidden = rows.length === 0;
    sync(body, rows, keyOf, createRow);
  }
  return { element, update };
}

/** A checkbox for a value that the game holds. A live update leaves it alone until `send(checked)` has finished. */
export function liveCheckbox(attributes, send) {
  let sending = 0;
  const element = h('input', { type: 'checkbox', ...attributes });
  element.onchange = () => {
    sending++;
    send(element.checked).finally(() => sending--);
  };
  const update = (checked) => sending || Object.assign(element, { checked, indeterminate: checked === null });
  return { element, update };
}

/** Gives a `<select>` these `[value, text]` options. */
export function setOptions(select, options) {
  sync(select, options, ([value]) => value, ([value]) => {
    const element = h('option', { value });
    return { element, update: ([, text]) => setText(element, text) };
  });
  return select;
}
