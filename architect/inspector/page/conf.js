// The Conf tab: the keys that may change while the game runs.

import { h } from './dom.js';
import { showFields } from './field.js';
import { ask, change, poll } from './game.js';
import { emptyState, pane } from './widgets.js';

export function confTab() {
  const fields = h('.fields.conf');
  const none = emptyState('No hot keys', 'The keys in ', h('code', 'HOT_RELOADABLE'), ' can be changed here.');
  const note = h('span.dim.total', 'A change lasts for this run, and is not written to conf.py.');
  const element = pane('', 'Hot conf keys', note, h('.scroll', fields, none.element));
  poll(element, 500, async () => {
    const keys = await ask('conf');
    showFields(fields, keys, { set: (key, edit) => change('set_conf', { key, ...edit }) });
    none.show(!keys.length);
  });
  return element;
}
