// The page's frame: the choice of game, the tabs, the banner and the keys. Each tab is a module of its own.

import { commandsTab } from './commands.js';
import { confTab } from './conf.js';
import { fill, h, icon, setAttribute, setText } from './dom.js';
import { entitiesTab } from './entities.js';
import { errorsTab } from './errors.js';
import { eventsTab } from './events.js';
import { count } from './format.js';
import { ask, forgetGame, game, poll, refresh, save, saved, toast, updateDisabled } from './game.js';
import { playersTab } from './players.js';
import { connect, isOpen, send } from './socket.js';
import { systemsTab } from './systems.js';
import { timeBar } from './timebar.js';
import { setOptions } from './widgets.js';

const PATIENCE_MS = 3000;
const TABS = {
  Entities: entitiesTab,
  Systems: systemsTab,
  Events: eventsTab,
  Errors: errorsTab,
  Conf: confTab,
  Commands: commandsTab,
  Players: playersTab,
};

const title = h('h1', 'Inspector');
const rooms = h('select', { 'aria-label': 'Room', hidden: true, onchange: () => showGame(rooms.value) });
const badges = { Errors: h('span.badge.danger'), Players: h('span.badge') };
const tabs = Object.keys(TABS).map((name) => {
  const attributes = { role: 'tab', id: `tab-${name}`, 'data-tab': name, onclick: () => showTab(name) };
  return h('button', attributes, name, badges[name]);
});
const state = h('span.state', { role: 'status' }, 'Connecting');
const banner = h('.banner', { role: 'alert' });
const panels = h('main');
const time = timeBar();
let askedAt = Infinity; // when the request for the status that is still unanswered was sent

function showTab(name) {
  save({ tab: name });
  tabs.forEach((tab, index) => {
    const chosen = tab.dataset.tab === name;
    Object.assign(tab, { ariaSelected: String(chosen), tabIndex: chosen ? 0 : -1 });
    panels.children[index].hidden = !chosen;
  });
}

/** Builds the panels anew, so that nothing of one room is shown for another. */
function showGame(name) {
  if (name !== saved.game) save({ game: name, entity: null });
  forgetGame();
  const panel = ([tab, create]) => h('.panel', { role: 'tabpanel', 'aria-labelledby': `tab-${tab}` }, create());
  fill(panels, Object.entries(TABS).map(panel));
  showTab(saved.tab);
}

function showState(word, ...notice) {
  setText(state, word);
  document.body.dataset.state = word;
  document.title = `${word === 'Running' ? '' : `${word} · `}${title.textContent} · Architect`;
  const content = h('div', notice);
  if (content.textContent !== banner.textContent) fill(banner, [...content.childNodes]);
  updateDisabled();
  if (game.status) time.update(game.status);
}

function showStopped(error) {
  game.stopped = true;
  const traceback = h('pre', { tabindex: 0 }, error?.traceback);
  const cause = error && h('details', { open: true }, h('summary', icon('fold'), `${error.type}: ${error.message}`),
    traceback);
  setAttribute(banner, 'data-failed', Boolean(error));
  showState('Stopped', h('strong', `The game has stopped${error ? ' with an error' : ''}.`),
    ' This is what the page last saw.', cause);
  traceback.scrollTop = traceback.scrollHeight; // the game's own code is at the end
}

async function pollGames() {
  const wasStopped = game.stopped;
  const games = await send({ op: 'games' });
  if (game.stopped && !wasStopped) return; // the push is newer than this list
  if (!games.length && !saved.game) return showState('Waiting', 'No room is open yet. One opens when a player joins.');
  let shown = games.find(({ name }) => name === saved.game);
  if (!shown && !game.status && games.length) showGame((shown = games.find((each) => each.running) ?? games[0]).name);
  const listed = shown ? games : [...games, { name: saved.game, running: false }];
  setOptions(rooms, listed.map(({ name, running }) => [name, running ? name : `${name} (stopped)`]));
  if (rooms.value !== saved.game) rooms.value = saved.game;
  rooms.hidden = listed.length < 2 && !saved.game.includes('.'); // only a room's address has a dot
  if (shown?.running) game.stopped = false;
  else if (shown || !game.stopped) showStopped(shown?.error);
  // The list of games comes from another thread, so it arrives even while the game's own thread is stuck.
  if (!game.stopped && performance.now() - askedAt > PATIENCE_MS) {
    showState('Busy', h('strong', 'The game is busy.'), ' It answers between ticks, and only while a loop runs it.');
  }
}

async function pollStatus() {
  const name = saved.game;
  askedAt = performance.now();
  const status = await ask('status').finally(() => (askedAt = Infinity));
  const reloaded = game.status && status.generation !== game.status.generation;
  const catalog = reloaded || !game.status ? await ask('catalog') : game.catalog;
  if (name !== saved.game || game.stopped) return;
  Object.assign(game, { status, catalog });
  if (reloaded) toast({ message: 'The game was reloaded.' });
  setText(title, status.title || status.name);
  setText(badges.Errors, status.errors ? count(status.errors) : '');
  setText(badges.Players, status.players ?? '');
  tabs.at(-1).hidden = status.players === null;
  if (status.players === null && saved.tab === 'Players') showTab('Entities');
  banner.removeAttribute('data-failed');
  const { edit } = status.disabled;
  showState(status.held ? 'Paused' : 'Running', edit && [h('strong', 'Read-only. '), edit]);
}

function onTabKey({ key, target }) {
  const shown = tabs.filter((tab) => !tab.hidden);
  const at = shown.indexOf(target);
  const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % shown.length, Home: 0, End: -1 }[key];
  if (to === undefined) return;
  shown.at(to).focus();
  shown.at(to).click();
}

function onShortcut(event) {
  const { key, target } = event;
  const typing = target.closest('dialog, textarea, select, input:not([type=range], [type=checkbox])');
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === ' ' && target.closest('button:not([role=tab]), summary, [type=checkbox]')) return;
  const shortcut = `[aria-keyshortcuts="${CSS.escape(key === ' ' ? 'Space' : key)}"]`;
  const control = tabs[Number.parseInt(key) - 1] ?? [...document.querySelectorAll(shortcut)].find(isVisible);
  if (!control || control.hidden) return;
  event.preventDefault();
  if (control.matches('input')) control.focus();
  else control.click();
}

const isVisible = (element) => element.checkVisibility();

const tabList = h('nav', { role: 'tablist', 'aria-label': 'Panels', onkeydown: onTabKey }, tabs);
tabs.at(-1).hidden = true;
fill(document.body, h('header.top', icon('logo'), title, rooms, tabList, state), banner, panels, time.element);
document.addEventListener('keydown', onShortcut);
showGame(saved.game);
poll(rooms.parentElement, 1000, pollGames, isOpen);
poll(time.element, 100, pollStatus, () => isOpen() && saved.game && !game.stopped);
connect({
  onOpen: refresh,
  onPush: ({ push, game: name, error }) => push === 'stopped' && name === saved.game && showStopped(error),
  onClose() {
    if (game.stopped) return false;
    showState('Offline', h('strong', 'The game does not answer.'), ' It may have ended. The page keeps trying.');
    return true;
  },
});
