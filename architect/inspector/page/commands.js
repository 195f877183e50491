// The Commands tab: a prompt for the game's text commands, their results, and the list of them.

import { h, setText, sync } from './dom.js';
import { ask, change, needs, poll } from './game.js';
import { refused } from './socket.js';
import { emptyState, pane, problem } from './widgets.js';

export function commandsTab() {
  const [runs, commands, message] = [h('div', { role: 'log' }), h('div'), problem()];
  const prompt = h('input.mono', {
    placeholder: 'Type a command, and press Enter', 'aria-label': 'Command', 'aria-keyshortcuts': '/',
    spellcheck: 'false', autocomplete: 'off',
  });
  const form = h('form.prompt', needs('edit', prompt), needs('edit', h('button.primary', 'Run')));
  const noRuns = emptyState('No command has run', 'Choose one from the list, or type it below. ↑ recalls one.');
  const noCommands = emptyState('No commands', 'A method with ', h('code', '@Command'), ' is listed here.');
  const scroller = h('.scroll', { tabindex: 0 }, runs, noRuns.element);
  let [history, back, newest] = [[], 0, null];

  form.onsubmit = (event) => {
    event.preventDefault();
    const line = prompt.value;
    if (!line.trim()) return;
    [prompt.value, back] = ['', 0];
    setText(message, '');
    change('command', { line }).catch(refused((error) => {
      setText(message, error.message);
      prompt.value ||= line;
    }));
  };
  prompt.onkeydown = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    back = Math.min(Math.max(back + step, 0), history.length);
    prompt.value = back ? history.at(-back) : '';
  };

  function createCommand({ name, usage, handler, permission }) {
    const tag = permission && h('span.tag', { title: 'The permission that a player needs' }, permission);
    const element = h('button.command', h('span.mono', usage), tag, h('span.dim', handler));
    element.onclick = () => Object.assign(prompt, { value: `${name} ` }).focus();
    return { element };
  }

  const element = h(
    '.split',
    pane('', 'Console', null, scroller, message, form),
    pane('', 'Commands', null, h('.scroll', commands, noCommands.element)),
  );
  poll(element, 500, async () => {
    const reply = await ask('commands');
    sync(commands, reply.commands, (command) => JSON.stringify(command), createCommand);
    sync(runs, reply.runs, ({ n, line }) => `${n} ${line}`, createRun);
    history = reply.runs.map(({ line }) => line);
    noRuns.show(!reply.runs.length);
    noCommands.show(!reply.commands.length);
    if (newest !== reply.runs.at(-1)?.n) scroller.scrollTop = scroller.scrollHeight;
    newest = reply.runs.at(-1)?.n;
  });
  return element;
}

function createRun({ line }) {
  const result = h('pre');
  function update({ done, text, error }) {
    setText(result, error ?? text ?? (done ? 'Done.' : 'Running…'));
    result.className = error ? 'failed' : text === null ? 'dim' : '';
  }
  return { element: h('.run', h('p.mono', line), result), update };
}
