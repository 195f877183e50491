// One field's line: its name, its control, and the message of an edit that was refused.

import { CONTROLS } from './controls.js';
import { h, iconButton, setText, sync } from './dom.js';
import { needs } from './game.js';
import { refused } from './socket.js';
import { problem } from './widgets.js';

/** Shows these fields in `parent`. `set(name, edit)` asks for an edit, and `toolsFor(name)` gives more buttons. */
export function showFields(parent, fields, { prefix = '', set, toolsFor = () => [] }) {
  const keyOf = ({ name, type, control, size }) => [name, type, control, size].join();
  sync(parent, fields, keyOf, (field) => {
    const message = problem();
    const showProblem = (text) => {
      setText(message, text);
      element.classList.toggle('invalid', Boolean(text));
    };
    async function send(edit) {
      const error = await set(field.name, edit).then(() => '', refused((refusal) => refusal.message));
      showProblem(error);
      return !error;
    }

    const control = CONTROLS[field.control](prefix + field.name, send, field);
    const clear = needs('edit', iconButton('none', `Set ${prefix}${field.name} to null`, () => send({ value: null })));
    const tools = toolsFor(field.name);
    const element = h(
      '.field',
      { onkeydown: ({ key }) => key === 'Escape' && showProblem('') },
      h('span.name', { title: `${field.name}: ${field.type}` }, field.name),
      h('.control', control.element, clear),
      h('.tools', tools.map((tool) => tool.element)),
      message,
    );
    function update(latest) {
      clear.hidden = !latest.nullable || latest.value === null;
      for (const each of [control, ...tools]) each.update(latest);
    }
    return { element, update };
  });
}
