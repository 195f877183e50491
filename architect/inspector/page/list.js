// The list of entities, with its filter. Only the rows on screen exist, here or on the wire.

import { spawnDialog } from './dialogs.js';
import { h, icon, iconButton, setAttribute, setText, sync } from './dom.js';
import { count, plural } from './format.js';
import { ask, game, needs, poll, refresh, save, saved, select } from './game.js';
import { refused } from './socket.js';
import { Branch, MOST_ROWS } from './tree.js';
import { emptyState, pane, problem, setOptions } from './widgets.js';

const ROW_HEIGHT = 24; // as in the style sheet
const SPARE_ROWS = 30; // above and below the screen, so that a short scroll shows no gap

export function entityList() {
  let root = new Branch(saved.tree ? 0 : null);
  let [first, rows] = [0, []];
  let [tried, revealed] = [{}, null];
  let cursor = null; // the line that a key has asked for, until its row arrives

  const suggestions = h('datalist', { id: 'terms' });
  const filter = h('input.mono', {
    type: 'search', value: saved.query, placeholder: 'Health, !Dead  or  #12', list: 'terms', spellcheck: 'false',
    'aria-label': 'Query', 'aria-keyshortcuts': '/', autocomplete: 'off', oninput: onFilter,
  });
  const [message, total, singletonNames] = [problem(), h('span.dim.total'), h('span.dim')];
  const singletons = h('button.row.singletons', { onclick: () => select(0) }, 'Singletons', singletonNames);
  const body = h('.rows');
  const sizer = h('.sizer', body);
  const scroller = h('.scroll', { role: 'tree', tabindex: 0, 'aria-label': 'Entities', onscroll: refresh }, sizer);
  const none = emptyState('No entities', 'Spawn one with the + above.');
  const noMatch = emptyState('Nothing matches', 'A name must be there, and a name after ! must not.');
  noMatch.show(false);
  const tree = h('button.quiet', { 'aria-pressed': String(saved.tree), title: 'Nest by ChildOf' }, 'Tree');
  tree.onclick = () => {
    save({ tree: !saved.tree });
    tree.ariaPressed = String(saved.tree);
    restart();
  };

  function restart() {
    root = new Branch(saved.tree ? 0 : null);
    scroller.scrollTop = 0;
  }

  function onFilter() {
    const id = filter.value.match(/^\s*#?(\d*)\s*$/)?.[1];
    save({ query: id === undefined ? filter.value : '', ...(id && { entity: Number(id) }) });
    const start = filter.value.replace(/[\w.]*$/, '');
    setOptions(suggestions, game.catalog.components.map(({ name }) => [start + name, '']));
  }

  /** A query with a mistake shows its message, and the list goes on with the last good one. */
  async function tryQuery() {
    if (tried.catalog !== game.catalog) game.query = ''; // a reload may have removed one of its components
    const { query } = (tried = { query: saved.query, catalog: game.catalog });
    const error = await ask('entities', { query, limit: 1 }).then(() => '', refused((refusal) => refusal.message));
    setText(message, error);
    filter.ariaInvalid = String(Boolean(error));
    if (error || query === game.query) return;
    game.query = query;
    restart();
    refresh();
  }

  /** Scrolls to an entity that was chosen elsewhere. The rows are in ascending id, so a binary search finds it. */
  async function reveal(id) {
    for (let [low, high] = [0, Infinity]; id && low < high; ) {
      const offset = high === Infinity ? 0 : Math.max(Math.floor((low + high - MOST_ROWS) / 2), low);
      const page = await ask('entities', { query: game.query, offset, limit: MOST_ROWS });
      const at = page.rows.findIndex((row) => row.id >= id);
      if (page.rows[at]?.id === id) {
        sizer.style.height = `${page.total * ROW_HEIGHT}px`;
        return scrollTo(offset + at);
      }
      if (at > 0) return;
      [low, high] = at === 0 ? [low, offset] : [offset + MOST_ROWS, Math.min(high, page.total)];
    }
  }

  function scrollTo(line) {
    const top = line * ROW_HEIGHT;
    scroller.scrollTop = Math.max(Math.min(scroller.scrollTop, top), top + ROW_HEIGHT - scroller.clientHeight);
  }

  async function load() {
    if (tried.query !== saved.query || tried.catalog !== game.catalog) await tryQuery();
    if (revealed !== saved.entity && !saved.tree) await reveal((revealed = saved.entity));
    const top = Math.floor(scroller.scrollTop / ROW_HEIGHT);
    const [from, to] = [Math.max(top - SPARE_ROWS, 0), top + pageSize() + SPARE_ROWS];
    let names;
    const fetchPage = async (range) => {
      const page = await ask('entities', { query: game.query, ...range });
      names = page.singletons;
      return page;
    };
    [first, rows] = [from, await root.rows(fetchPage, from, to)];
    setText(singletonNames, names.join(' '));
    singletons.hidden = !names.length;
    if (cursor !== null) moveTo(cursor);
    show();
  }

  function show() {
    sizer.style.height = `${root.size * ROW_HEIGHT}px`;
    body.style.top = `${first * ROW_HEIGHT}px`;
    sync(body, rows, ({ id }) => id, createRow);
    singletons.ariaCurrent = String(saved.entity === 0);
    const active = rows.some(({ id }) => id === saved.entity);
    setAttribute(scroller, 'aria-activedescendant', active && `entity-${saved.entity}`);
    const all = game.status?.entities ?? 0;
    const found = saved.tree ? plural(root.total, 'root') : count(root.total);
    setText(total, game.query || saved.tree ? `${found} of ${count(all)}` : found);
    none.show(!root.total && !game.query);
    noMatch.show(!root.total && Boolean(game.query));
  }

  function createRow({ id }) {
    let row;
    const fold = h('span.fold', { onclick: () => toggle(row) }, icon('fold'));
    const [label, components] = [h('span.label'), h('span.dim')];
    const element = h('.row', { role: 'treeitem', id: `entity-${id}` }, fold, h('span.id', id), label, components);
    element.onclick = () => choose(id);
    function update(latest) {
      row = latest;
      setText(label, row.label);
      setText(components, row.components.filter((name) => name !== row.label).join(' '));
      element.title = row.components.join(', ');
      element.ariaSelected = String(id === saved.entity);
      element.ariaLevel = row.depth + 1;
      element.ariaExpanded = saved.tree && row.children ? String(row.open) : null;
      element.style.setProperty('--depth', Math.min(row.depth, 12));
      fold.hidden = !saved.tree;
    }
    return { element, update };
  }

  const pageSize = () => Math.ceil(scroller.clientHeight / ROW_HEIGHT);

  function choose(id) {
    select((revealed = id));
    show();
  }

  function toggle(row) {
    if (row.children) row.branch.toggle(row);
    row.open = row.branch.open.has(row.id);
    refresh();
  }

  function moveTo(line) {
    cursor = Math.max(Math.min(line, root.size - 1), 0);
    scrollTo(cursor);
    const row = rows[cursor - first];
    if (row || !root.size) cursor = null;
    if (row) choose(row.id);
  }

  scroller.onkeydown = (event) => {
    const at = rows.findIndex(({ id }) => id === saved.entity);
    const line = cursor ?? (at < 0 ? Math.ceil(scroller.scrollTop / ROW_HEIGHT) - 1 : first + at);
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: pageSize(), PageUp: -pageSize(), Home: -line, End: root.size };
    if (event.key in steps) moveTo(line + steps[event.key]);
    else if (saved.tree && at >= 0 && event.key === (rows[at].open ? 'ArrowLeft' : 'ArrowRight')) toggle(rows[at]);
    else return;
    event.preventDefault();
  };

  singletons.hidden = true;
  const tools = [total, needs('game', tree), needs('edit', iconButton('plus', 'Spawn an entity', spawnDialog))];
  const element = pane('.list', 'Entities', tools, h('.filter', needs('game', filter), suggestions, message),
    singletons, none.element, noMatch.element, scroller);
  poll(element, 300, load);
  return element;
}
