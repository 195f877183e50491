// The WebSocket, as requests that return promises. docs/inspector-protocol.md describes the messages.

const RETRY_MS = 1500;
const MAX_REQUEST_BYTES = 256_000; // the server closes the socket on a larger one

/** An error reply. Its `code` is one of the protocol's, or `offline`. */
export class Refusal extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

const OFFLINE = { code: 'offline', message: 'The page is not connected to the game.' };
const waiting = new Map();
let socket;
let lastId = 0;

export const isOpen = () => socket?.readyState === WebSocket.OPEN;

/** Opens the socket. `onClose` returns whether to try again. */
export function connect(handlers) {
  socket = new WebSocket(`ws://${location.host}${location.pathname.replace(/[^/]*$/, '')}`);
  socket.onopen = handlers.onOpen;
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.push) return handlers.onPush(message);
    waiting.get(message.id)?.(message);
    waiting.delete(message.id);
  };
  socket.onclose = () => {
    for (const settle of waiting.values()) settle({ error: OFFLINE });
    waiting.clear();
    if (handlers.onClose()) setTimeout(connect, RETRY_MS, handlers);
  };
}

export async function send(request) {
  if (!isOpen()) throw new Refusal(OFFLINE);
  const text = JSON.stringify({ id: ++lastId, ...request });
  if (new Blob([text]).size > MAX_REQUEST_BYTES) {
    throw new Refusal({ code: 'bad_request', message: 'That is too long to send. The limit is 256 kB.' });
  }
  socket.send(text);
  const { result, error } = await new Promise((settle) => waiting.set(lastId, settle));
  if (error) throw new Refusal(error);
  return result;
}

/** For `promise.catch(refused(show))`: passes on a refusal, and lets a bug in the page reach the console. */
export const refused = (handle) => (error) => {
  if (!(error instanceof Refusal)) throw error;
  return handle(error);
};
