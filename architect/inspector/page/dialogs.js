// The dialogs that spawn an entity and add a component.

import { fill, h, iconButton, setText } from './dom.js';
import { parseValue } from './format.js';
import { ask, change, select, toast } from './game.js';
import { refused } from './socket.js';
import { problem, setOptions } from './widgets.js';

// A game registers some components only when it first uses them, so each dialog asks for the catalog anew.
export const spawnDialog = () => ask('catalog').then(openSpawnDialog, refused(toast));
export const addDialog = (entity) => ask('catalog').then((catalog) => openAddDialog(catalog, entity), refused(toast));

function openSpawnDialog(catalog) {
  const templates = [['', 'None: an empty entity'], ...catalog.templates.map((name) => [name, name])];
  const template = setOptions(h('select', { 'aria-label': 'Template' }), templates);
  const forms = new Map();
  const list = h('div');
  const more = componentChooser(catalog.components.filter(({ singleton }) => !singleton), (component) => {
    more.value = '';
    if (forms.has(component.name)) return;
    const form = componentForm(component);
    const drop = () => forms.delete(component.name) && form.element.remove();
    form.element.firstChild.append(iconButton('close', `Leave out ${component.name}`, drop));
    forms.set(component.name, form);
    list.append(form.element);
  });
  const content = [h('label', 'Template', template), list, h('label', 'With a component', more)];
  openDialog('Spawn an entity', 'Spawn', content, async () => {
    const components = Object.fromEntries([...forms].map(([name, form]) => [name, form.values()]));
    select((await change('spawn', { template: template.value || null, components })).entity);
  });
}

function openAddDialog(catalog, { id: entity, components: held }) {
  const place = h('div');
  let form;
  const fits = ({ name, singleton }) => singleton === (entity === 0) && !held.some((each) => each.name === name);
  const chooser = componentChooser(catalog.components.filter(fits), (component) => {
    form = componentForm(component);
    fill(place, form.element);
  });
  chooser.required = true;
  const submit = () => change('add', { entity, component: chooser.value, values: form.values() });
  openDialog('Add a component', 'Add', [h('label', 'Component', chooser), place], submit);
}

function componentChooser(components, onChoice) {
  const element = setOptions(h('select'), [['', 'Choose…'], ...components.map(({ name }) => [name, name])]);
  element.onchange = () => element.value && onChoice(components[element.selectedIndex - 1]);
  return element;
}

/** A box for each field. One that is left empty gets its default. */
function componentForm({ name: component, doc, fields }) {
  const boxes = fields.map(({ name, type, required }) => {
    const placeholder = `${type}, ${required ? 'required' : 'optional'}`;
    return h('input.mono', { placeholder, 'aria-label': `New ${component}.${name}`, spellcheck: 'false' });
  });
  const lines = fields.map(({ name }, index) => h('label', name, boxes[index]));
  const values = () => Object.fromEntries(fields.flatMap(({ name, type, required }, index) => {
    const { value } = boxes[index];
    if (/^str( \| None)?$/.test(type)) return value || required ? [[name, value]] : [];
    return value.trim() ? [[name, parseValue(value)]] : [];
  }));
  return { element: h('fieldset', h('legend', component), doc && h('p.dim', doc), lines), values };
}

/** The dialog stays open, with what was typed, if the game refuses. */
function openDialog(title, verb, content, submit) {
  if (document.querySelector('dialog[open]')) return; // after a double click
  const message = problem();
  const confirm = h('button.primary', verb);
  const cancel = h('button', { type: 'button', onclick: () => dialog.close() }, 'Cancel');
  const form = h('form', h('h2', title), content, message, h('.buttons', cancel, confirm));
  const dialog = h('dialog', { 'aria-label': title, onclose: () => dialog.remove() }, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    await submit().then(() => dialog.close(), refused((error) => setText(message, error.message)));
    confirm.disabled = false;
  };
  document.body.append(dialog);
  dialog.showModal();
}
