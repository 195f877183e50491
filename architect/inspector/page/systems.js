// The Systems tab: the time of each tick, the schedule, the subsystems and the plugins.

import { chart } from './chart.js';
import { h, setText, sync } from './dom.js';
import { count, millis, short } from './format.js';
import { act, ask, needs, poll, rewoundTo } from './game.js';
import { emptyState, liveCheckbox, pane, table } from './widgets.js';

export function systemsTab() {
  const schedule = h('div');
  const subsystems = table([
    ['On', '.narrow', { create: createSwitch }],
    ['Subsystem', '.strong', ({ name }) => name],
    ['Source', '.dim.wraps', ({ origin }) => origin],
  ], ({ name, origin }) => `${name} ${origin}`, ({ on }) => (on ? null : 'off'));
  const plugins = table([
    ['#', '.narrow.right.dim', ({ place }) => place],
    ['Plugin', '.strong', ({ name }) => name],
    ['Version', '.dim', ({ version }) => version],
    ['Needs', '.dim.wraps', ({ deps }) => deps.join(', ')],
  ], ({ name }) => name);
  const noTasks = emptyState('No tasks', 'A method with ', h('code', '@Sched.Tick()'), ' is listed here.');
  const noSubsystems = emptyState('No subsystems', 'A class with ', h('code', '@Subsystem'), ' is listed here.');
  const noPlugins = emptyState('No plugins', 'List them in ', h('code', 'PLUGINS'), ' in conf.py.');
  const scroll = (...content) => h('.scroll', { tabindex: 0 }, content);

  const element = h(
    '.systems',
    tickTimes(),
    pane('.schedule', 'Schedule', null, scroll(schedule, noTasks.element)),
    pane('.subsystems', 'Subsystems', null, scroll(subsystems.element, noSubsystems.element)),
    pane('.plugins', 'Plugins, in order', null, scroll(plugins.element, noPlugins.element)),
  );
  poll(element, 500, async () => {
    const systems = await ask('systems');
    const schedulers = systems.schedule.filter(({ tasks }) => tasks.length);
    sync(schedule, schedulers, titleOf, createScheduler);
    subsystems.update(systems.subsystems);
    plugins.update(systems.plugins.map((plugin, index) => ({ ...plugin, place: index + 1 })));
    noTasks.show(!schedulers.length);
    noSubsystems.show(!systems.subsystems.length);
    noPlugins.show(!systems.plugins.length);
  });
  return element;
}

function tickTimes() {
  const graph = chart('Milliseconds for each tick', millis);
  const summary = h('span.dim.total');
  const element = pane('.ticks', 'Tick time', [summary, graph.legend], graph.element);
  poll(element, 200, async () => {
    const { ticks, ms, budget_ms: budget } = await ask('ticks');
    // After a rewind, the same ticks run again, and the graph shows their latest times.
    const latest = [...new Map(ticks.map((tick, at) => [tick, ms[at]]))].filter(([tick]) => tick <= ticks.at(-1));
    latest.sort(([a], [b]) => a - b);
    const [kept, times] = [0, 1].map((part) => latest.map((pair) => pair[part]));
    graph.update({ ticks: kept, series: [times], limit: budget, now: rewoundTo() });
    const mean = times.reduce((sum, each) => sum + each, 0) / times.length;
    const figures = `mean ${millis(mean)} · longest ${millis(Math.max(...times))} · budget ${short(budget, 3)} ms`;
    setText(summary, ms.length ? figures : 'No tick has run since the page opened.');
  });
  return element;
}

const titleOf = ({ scheduler, period }) =>
  ({ tick: 'Each tick', frame: 'Each frame' })[scheduler] ?? `Every ${short(period, 4)} s`;

function createScheduler(scheduler) {
  const tasks = table([
    ['Phase', '.phase', ({ phase, opensPhase }) => (opensPhase ? phase : '')],
    ['Task', '.task', { create: createTaskName }],
    ['Time', '.time', { create: createTime }],
    ['Query', '.mono.query.wraps', ({ query }) => query],
    ['Matches', '.right.matches', ({ matches }) => (matches === null ? '' : count(matches))],
  ], ({ name, index }) => `${index} ${name}`, (task) => `${task.on ? '' : 'off'} ${task.opensPhase ? 'opens' : ''}`);
  function update(latest) {
    const longest = Math.max(...latest.tasks.map(({ ms }) => ms));
    tasks.update(latest.tasks.map((task, index, all) => (
      { ...task, index, share: task.ms / longest || 0, opensPhase: task.phase !== all[index - 1]?.phase }
    )));
  }
  return { element: h('div', h('h3', titleOf(scheduler)), tasks.element), update };
}

function createTaskName({ name, origin, conditional, always }) {
  const tags = [
    conditional && h('span.tag', { title: 'It runs only when its condition holds' }, 'if'),
    always && h('span.tag', { title: "It runs while the game's own time is paused" }, 'always'),
  ];
  return { element: h('span', { title: origin }, h('span.mono', name), tags) };
}

function createTime() {
  const element = h('span.meter');
  function update({ ms, share, on }) {
    setText(element, !on ? 'off' : ms === null ? '–' : millis(ms));
    element.style.setProperty('--done', `${on ? share * 100 : 0}%`);
  }
  return { element, update };
}

function createSwitch({ name }) {
  const box = liveCheckbox({ role: 'switch', 'aria-label': name }, (on) => act('switch', { subsystem: name, on }));
  return { element: needs('edit', box.element), update: ({ on }) => box.update(on) };
}
