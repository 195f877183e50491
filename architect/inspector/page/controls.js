// The control for each kind of field. `send(edit)` gives a promise of whether the game took the edit.

import { h, setText } from './dom.js';
import { parseValue, short, shortenFloats } from './format.js';
import { needs, select } from './game.js';
import { liveCheckbox, setOptions } from './widgets.js';

/**
 * A box that shows a live value, until the user turns to it. Enter or leaving it sends the text, and Escape drops it.
 * Text that was refused stays, so that it can be corrected.
 */
function textBox(selector, label, send, { numeric = false, verbatim = false } = {}) {
  const element = needs('edit', h(selector, { 'aria-label': label, spellcheck: 'false', autocomplete: 'off' }));
  let [full, brief] = ['', ''];
  let [held, edited] = [false, false];
  const focused = () => document.activeElement === element;

  function show() {
    const text = focused() ? full : brief;
    if (held || edited || element.value === text) return;
    element.value = text;
    if (focused()) element.select();
  }

  async function commit() {
    const text = element.value;
    if (!edited || !(await send(text)) || text !== element.value) return;
    [held, edited, full, brief] = [false, false, text, text];
    if (focused()) element.select();
  }

  element.onfocus = () => {
    show();
    held = true;
    if (numeric && !edited) element.select();
  };
  element.addEventListener('pointerdown', () => (held ||= focused()));
  element.oninput = () => (edited = true);
  element.onblur = () => {
    if (focused()) return; // the whole window lost the focus, perhaps in the middle of a number
    held = false;
    commit();
    show();
  };
  element.onkeydown = (event) => {
    const nudge = numeric && { ArrowUp: 1, ArrowDown: -1 }[event.key] * (event.shiftKey ? 10 : 1);
    if (event.key === 'Enter' && !event.shiftKey && !event.isComposing) commit();
    else if (event.key === 'Escape') {
      held = edited = false;
      show();
    } else if (nudge && Math.abs(element.value) < 1e14) {
      [element.value, edited] = [short(Number(element.value) + nudge, 15), true];
      commit();
    } else return;
    event.preventDefault();
  };

  function update(text) {
    [full, brief] = [text, verbatim ? text : shortenFloats(text)];
    show();
  }
  return { element, update };
}

function typed(selector, options) {
  return (label, send) => {
    const box = textBox(selector, label, (text) => send({ text }), options);
    return { element: box.element, update: ({ input }) => box.update(input) };
  };
}

function text(label, send) {
  const box = textBox('textarea.string', label, (value) => send({ value }), { verbatim: true });
  function update({ value }) {
    box.element.placeholder = value === null ? 'null' : '';
    box.update(value ?? '');
  }
  return { element: box.element, update };
}

function bool(label, send) {
  const box = liveCheckbox({ 'aria-label': label }, (value) => send({ value }));
  return { element: needs('edit', box.element), update: ({ value }) => box.update(value) };
}

function choice(label, send) {
  const element = needs('edit', h('select', { 'aria-label': label }));
  let [choices, open] = [[], false];
  element.onpointerdown = () => (open = true);
  element.onblur = () => (open = false);
  element.onchange = () => {
    open = true;
    send({ value: choices[element.selectedIndex].value }).finally(() => (open = false));
  };
  function update(field) {
    if (open) return;
    const isCurrent = ({ value }) => JSON.stringify(value) === JSON.stringify(field.value);
    choices = field.choices.some(isCurrent) ? field.choices : [...field.choices, field];
    setOptions(element, choices.map((each, index) => [index, each.text])).selectedIndex = choices.findIndex(isCurrent);
  }
  return { element, update };
}

function entity(label, send) {
  const box = typed('input.number')(label, send);
  let target;
  const name = h('span');
  const link = h('button.link', { onclick: () => select(target) }, name);
  function update(field) {
    box.update(field);
    target = field.value;
    link.hidden = target === null;
    link.disabled = field.label === null;
    setText(name, field.label === null ? 'not alive' : `${field.label} →`);
  }
  return { element: h('.parts', box.element, link), update };
}

function vector(label, send, { size }) {
  let parts;
  const boxes = [...'xyzw'.slice(0, size)].map((axis, index) => {
    const sendPart = (part) => send({ value: parts.with(index, parseValue(part)) });
    return textBox(`input.number.axis-${index}`, `${label}.${axis}`, sendPart, { numeric: true });
  });
  function update({ value }) {
    parts = value ?? boxes.map(() => 0);
    parts.forEach((part, index) => boxes[index].update(value === null ? '' : String(part.$float ?? part.$int ?? part)));
  }
  return { element: h('.parts', boxes.map((box) => box.element)), update };
}

function color(label, send) {
  const box = textBox('input', label, (name) => send({ value: /^(\[|null$)/.test(name) ? parseValue(name) : name }));
  const picker = needs('edit', h('input', { type: 'color', 'aria-label': `Pick ${label}` }));
  const swatch = h('label.swatch', picker);
  picker.onchange = () => send({ value: picker.value });
  function update({ value, input, css }) {
    box.update(typeof value === 'string' ? value : input);
    swatch.style.background = css ?? 'none';
    const channels = getComputedStyle(swatch).backgroundColor.match(/\d+/g)?.slice(0, 3);
    const hex = channels?.map((channel) => Number(channel).toString(16).padStart(2, '0')).join('');
    if (hex && document.activeElement !== picker) picker.value = `#${hex}`;
  }
  return { element: h('.parts', swatch, box.element), update };
}

function readonly() {
  const [value, tag] = [h('span.mono'), h('span.tag', 'read-only')];
  function update(field) {
    setText(value, shortenFloats(field.text));
    [value.title, tag.title] = [field.text, field.reason];
  }
  return { element: h('.readonly', value, tag), update };
}

const number = typed('input.number', { numeric: true });
const json = typed('textarea');
export const CONTROLS = { int: number, float: number, json, text, bool, choice, entity, vector, color, readonly };
