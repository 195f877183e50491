// The Players tab of a server: who is connected, their round trips and their bytes.

import { h, setText } from './dom.js';
import { bytes, millis } from './format.js';
import { ask, poll, select } from './game.js';
import { emptyState, pane, table } from './widgets.js';

export function playersTab() {
  const figure = (key, format) => (player) => (player[key] === null ? '–' : format(player[key]));
  const perSecond = (number) => `${bytes(number)}/s`;
  const players = table([
    ['Player', '.strong.wraps', ({ id }) => id],
    ['State', '', ({ connected }) => (connected ? 'connected' : 'away')],
    ['Entity', '', { create: createLink }],
    ['Address', '.mono.dim', ({ address }) => address],
    ['Round trip', '.right', figure('round_trip_ms', millis)],
    ['Received', '.right', figure('bytes_in', bytes)],
    ['Rate in', '.right.dim', figure('rateIn', perSecond)],
    ['Sent', '.right', figure('bytes_out', bytes)],
    ['Rate out', '.right.dim', figure('rateOut', perSecond)],
    ['Backlog', '.right', figure('backlog', bytes)],
  ], ({ id }) => id, ({ connected }) => (connected ? null : 'off'));
  const none = emptyState('No players', 'Join with ', h('code', 'architect play --connect URL'), '.');
  const element = pane('', 'Players', null, h('.scroll', { tabindex: 0 }, players.element, none.element));

  let before = { at: 0, players: new Map() };
  poll(element, 1000, async () => {
    const latest = await ask('players');
    const at = performance.now();
    const rate = (player, key) => {
      const gain = (player[key] ?? NaN) - (before.players.get(player.id)?.[key] ?? NaN);
      return gain >= 0 ? (1000 * gain) / (at - before.at) : null; // a new connection counts from 0 again
    };
    const withRates = (player) => ({ ...player, rateIn: rate(player, 'bytes_in'), rateOut: rate(player, 'bytes_out') });
    players.update(latest.map(withRates));
    none.show(!latest.length);
    before = { at, players: new Map(latest.map((player) => [player.id, player])) };
  });
  return element;
}

function createLink() {
  const element = h('button.link');
  function update({ entity }) {
    setText(element, `#${entity}`);
    element.hidden = entity === null;
    element.onclick = () => {
      select(entity);
      document.getElementById('tab-Entities').click();
    };
  }
  return { element, update };
}
