// The bar that pauses, steps, speeds up and rewinds the game.

import { fill, h, icon, iconButton, setAttribute, setText } from './dom.js';
import { clock, count, fieldName } from './format.js';
import { act, ask, game, needs, toast, whyNot } from './game.js';
import { refused } from './socket.js';
import { setOptions } from './widgets.js';

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 10];

export function timeBar() {
  const play = h('button.primary.play', { onclick: () => act(game.status.held ? 'resume' : 'pause') });
  const back = iconButton('back', 'Step back', () => scrubBy(-1));
  const step = iconButton('step', 'Step', () => act('step'));
  const speed = h('select', { 'aria-label': 'Speed', onchange: () => act('speed', { speed: Number(speed.value) }) });
  const slider = h('input', { type: 'range', 'aria-label': 'Timeline', oninput: () => scrub(slider.valueAsNumber) });
  const [note, tick, time] = [h('span.note'), h('output', { 'aria-label': 'Tick', 'aria-live': 'off' }), h('span.dim')];
  for (const [control, key] of [[play, 'Space'], [back, ','], [step, '.']]) {
    control.setAttribute('aria-keyshortcuts', key);
    control.title = `${control.title || 'Pause or resume'} (${key})`;
  }

  // A drag makes many positions, and the game needs only the latest.
  let wanted = null;
  async function scrub(to) {
    const busy = wanted !== null;
    wanted = to;
    if (busy) return;
    for (let sent = null; sent !== wanted; ) await act('scrub', { tick: (sent = wanted) });
    wanted = null;
  }

  // Not every tick is kept, so a scrub to the very next one could land where it began.
  let queue = Promise.resolve();
  function scrubBy(direction) {
    queue = queue.then(async () => {
      const now = (await ask('pause')).tick;
      const { ticks } = await ask('timeline');
      const next = direction < 0 ? ticks.findLast((kept) => kept < now) : ticks.find((kept) => kept > now);
      if (next !== undefined) await scrub(next);
    }).catch(refused(toast));
  }

  let dragging = false;
  slider.onpointerdown = () => {
    dragging = true;
    act('pause');
  };
  slider.onpointerup = slider.onpointercancel = slider.onblur = () => {
    dragging = false;
  };
  slider.onkeydown = (event) => {
    const direction = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    if (wanted === null) scrubBy(direction);
  };

  function update(status) {
    const label = status.held ? 'Resume' : 'Pause';
    if (play.ariaLabel !== label) fill(play, icon(status.held ? 'play' : 'pause')).setAttribute('aria-label', label);
    if (speed.dataset.shown !== String(status.speed)) {
      const speeds = [...new Set([...SPEEDS, status.speed])].sort((a, b) => a - b);
      setOptions(speed, speeds.map((each) => [each, `${each}×`])).value = speed.dataset.shown = status.speed;
    }
    const { first, last } = status.timeline ?? { first: status.tick, last: status.tick };
    if (!dragging && wanted === null) Object.assign(slider, { min: first, max: last, value: status.tick });
    slider.style.setProperty('--done', `${(100 * (slider.value - slider.min)) / (slider.max - slider.min) || 0}%`);
    setAttribute(element, 'data-rewound', status.timeline?.rewound);
    setText(tick, count(status.tick));
    setText(time, clock(status.seconds));
    setText(note, whyNot('game') ?? describe(status));
    note.title = note.textContent;
  }

  const element = h(
    'footer.timebar',
    { role: 'group', 'aria-label': 'Time' },
    h('.buttons', needs('rewind', back), needs('game', play), needs('game', step)),
    needs('game', speed),
    h('.timeline', needs('rewind', slider), note),
    h('.now', h('span', h('span.dim', 'tick '), tick), time),
  );
  return { element, update };
}

function describe({ timeline, tick, rate, disabled, paused_by: pausedBy, game_paused: gamePaused }) {
  const seconds = (ticks) => `${(ticks / rate).toFixed(1)} s`;
  const watch = game.watches.find(({ id }) => id === pausedBy);
  if (timeline?.rewound) return `${seconds(timeline.last - tick)} back. Resuming or editing drops the later ticks.`;
  if (pausedBy !== null) return `Paused because ${watch ? fieldName(watch) : 'a watched field'} changed.`;
  const kept = timeline ? `Drag to rewind up to ${seconds(timeline.last - timeline.first)}.` : 'Nothing to rewind yet.';
  return `${gamePaused ? 'The game has paused its own time. ' : ''}${disabled.rewind ?? kept}`;
}
