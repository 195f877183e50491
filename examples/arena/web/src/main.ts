/** Start here: the menu, logging in, and the way into a match and out of it. */

import { Client, RemoteError, type Room } from '@architect-ecs/client';
import { type Game, schema } from './game.generated.ts';
import { playMatch } from './match.ts';
import { find, input, type Score, showScores, showText } from './page.ts';

/** What `Arena.finish` in server.py gives. */
type Result = { winner: string; scores: Score[] };

// Under `npm run dev`, Vite serves the page. Otherwise the game's server does, and that is the default URL.
const client = new Client<Game>(import.meta.env.DEV ? 'ws://127.0.0.1:8765' : undefined, { schema });
/** A private match's link is this page's, with the code after the #. */
const invitation = () => location.hash.slice(1);
const setInvitation = (code?: string) => history.replaceState(null, '', code ? `#${code}` : location.pathname);

async function logIn(): Promise<void> {
  const [name, password, register] = [input('account').value, input('password').value, input('register').checked];
  if (client.account.token && name === (client.account.name ?? '') && !password) return;
  await client.account.logIn(name ? { name, password, register } : { guest: true });
  [input('password').value, input('register').checked] = ['', false];
}

async function join(isPrivate: boolean): Promise<Room<Game>> {
  await logIn();
  const code = invitation();
  setInvitation(); // if that match is over or full, the next try finds another
  // A private match has no bots, or they would win it while the friends are on their way.
  const room = await (isPrivate
    ? client.join('arena', { private: true, options: { fighters: 1 } })
    : client.join(code || 'arena'));
  try {
    await room.invoke('Arena.rename', input('name').value);
  } catch (error) {
    room.leave();
    setInvitation(code);
    throw error;
  }
  return room;
}

/** Shows the match until it ends, and then the menu. */
async function enter(joining: Promise<Room<Game> | undefined>): Promise<void> {
  find<HTMLFieldSetElement>('fieldset').disabled = true;
  showText('#error', '');
  try {
    const room = await joining;
    if (room) await play(room);
  } catch (error) {
    if (!(error instanceof RemoteError)) throw error;
    if (error.code !== 'left') showText('#error', error.message);
  } finally {
    find<HTMLFieldSetElement>('fieldset').disabled = false;
    showMenu(true);
  }
}

async function play(room: Room<Game>): Promise<void> {
  showMenu(false);
  setInvitation(room.code);
  [input('link').value, find('#invite').hidden] = [location.href, !room.code];
  find('#leave').onclick = () => room.leave();
  showText('h1', 'Arena');
  showScores(find('#result'), []);
  playMatch(room);
  const { winner, scores } = (await room.ended.finally(setInvitation)) as Result;
  showText('h1', `${winner} has won!`);
  showScores(find('#result'), scores);
}

function showMenu(isShown: boolean): void {
  [find('form').hidden, find('#hud').hidden] = [!isShown, isShown];
  showText('#play', invitation() ? 'Join your friend' : find('#result').firstChild ? 'Play again' : 'Play');
}

input('name').value = localStorage.getItem('name') ?? '';
input('account').value = client.account.name ?? '';
input('link').onfocus = () => input('link').select();
find('form').onsubmit = (event) => {
  event.preventDefault();
  localStorage.setItem('name', input('name').value);
  enter(join(event.submitter?.id === 'private'));
};
addEventListener('hashchange', () => showMenu(!find('form').hidden));
enter(client.resume()); // after a reload, the player still has their fighter
