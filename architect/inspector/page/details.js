// The chosen entity and its components.

import { addDialog } from './dialogs.js';
import { h, icon, iconButton, setText, sync } from './dom.js';
import { showFields } from './field.js';
import { plural } from './format.js';
import { act, ask, change, game, needs, poll, save, saved, select } from './game.js';
import { refused } from './socket.js';
import { emptyState, pane } from './widgets.js';

const isFolded = (component) => saved.folded.includes(component);

function setFolded(components, folded) {
  save({ folded: [...saved.folded.filter((name) => !components.includes(name)), ...(folded ? components : [])] });
}

export function details() {
  const [name, children, gone] = [h('span.chosen'), h('span.dim'), h('p.notice', { role: 'status' })];
  const parent = h('button.link', { onclick: () => select(game.entity.parent) });
  const family = h('.family', { hidden: true }, parent, children);
  const components = h('fieldset');
  const add = iconButton('plus', 'Add a component', () => addDialog(game.entity));
  const despawn = iconButton('trash', 'Despawn', () => act('despawn', { entity: game.entity.id }));
  const fold = iconButton('fold-all', 'Fold or unfold all', () => {
    const names = game.entity.components.map((component) => component.name);
    setFolded(names, !names.every(isFolded));
  });
  const buttons = h('.buttons', { hidden: true }, fold, needs('edit', add), needs('edit', despawn));
  const none = emptyState('Nothing is selected', 'Choose an entity in the list or on the map.');

  function show(entity) {
    game.entity = entity;
    none.show(saved.entity === null);
    setText(name, !entity ? '' : entity.id ? `#${entity.id} ${entity.label}` : 'Singletons');
    setText(parent, entity?.parent ? `Child of #${entity.parent}` : '');
    setText(children, entity?.children ? plural(entity.children, 'child', 'children') : '');
    parent.hidden = !entity?.parent;
    family.hidden = !entity?.parent && !entity?.children;
    despawn.hidden = !entity?.id;
    const keyOf = (component) => `${entity.id} ${component.name}`;
    sync(components, entity?.components ?? [], keyOf, (component) => createComponent(entity.id, component));
  }

  async function load() {
    const id = saved.entity;
    let reason = '';
    const entity = id === null ? null : await ask('entity', { entity: id }).catch(refused((error) => {
      if (['offline', 'no_game'].includes(error.code)) throw error;
      reason = error.code === 'gone' ? `Entity #${id} is not alive.` : error.message;
    }));
    if (id !== saved.entity) return;
    // The last values of an entity that has just gone are worth keeping, and a rewind may bring it back.
    show(entity ?? (game.entity?.id === id ? game.entity : null));
    setText(gone, reason);
    components.disabled = buttons.hidden = !entity;
  }

  const content = h('.scroll', gone, family, components, none.element);
  const element = pane('.details', 'Components', [name, buttons], content);
  poll(element, 150, load);
  return element;
}

function createComponent(entity, { name: component, packed }) {
  const fields = h('.fields');
  const remove = iconButton('close', `Remove ${component}`, () => act('remove', { entity, component }));
  const doc = game.catalog.components.find(({ name }) => name === component)?.doc;
  const summary = h('summary', { title: doc }, icon('fold'), h('h3', component), packed && h('span.tag', 'packed'));
  const folder = h('details', summary, fields);
  summary.onclick = () => setFolded([component], folder.open);
  const options = {
    prefix: `${component}.`,
    set: (field, edit) => change('set', { entity, component, field, ...edit }),
    toolsFor: (field) => ['plot', 'watch'].map((kind) => monitorButton(kind, { entity, component, field })),
  };
  const element = h('.component', folder, entity !== 0 && needs('edit', remove)); // a singleton can't be removed
  function update(latest) {
    folder.open = !isFolded(component);
    showFields(fields, latest.fields, options);
  }
  return { element, update };
}

/** The button that starts and stops a field's plot or watch. */
function monitorButton(kind, target) {
  const isTarget = (monitor) => Object.keys(target).every((key) => monitor[key] === target[key]);
  const running = () => (kind === 'plot' ? game.plots : game.watches).find(isTarget);
  const toggle = () => (running() ? act(`un${kind}`, { [kind]: running().id }) : act(kind, target));
  const label = `${kind === 'plot' ? 'Plot' : 'Watch'} ${target.component}.${target.field}`;
  const element = needs('game', iconButton(kind, label, toggle));
  function update({ plottable }) {
    element.ariaPressed = String(Boolean(running()));
    element.hidden = kind === 'plot' && !plottable && !running();
  }
  return { element, update };
}
