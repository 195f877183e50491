/** A WebSocket that carries MessagePack. */

import { ConnectionLost, type RemoteError } from './errors.ts';
import type { Data } from './game.ts';
import { decode } from './msgpack.ts';
import { platform, startTimer } from './platform.ts';

const OPEN = 1;

export class Socket {
  readonly #socket: WebSocket;
  readonly #timeout: number;
  #frames: ArrayBuffer[] = [];
  #error?: RemoteError;
  #wake?: () => void;
  #deadline: ReturnType<typeof setTimeout> | undefined;

  /** Opens it, sends the first frame, and allows `timeout` seconds for an answer. `signal` closes its latest socket. */
  constructor(url: string, first: Uint8Array<ArrayBuffer>, timeout: number, signal?: AbortSignal) {
    signal?.throwIfAborted();
    if (signal) signal.onabort = () => this.close(signal.reason);
    const socket = platform.openSocket(url);
    let failure = `Can't connect to ${new URL(url).host}.`; // the rest of the URL may hold a ticket
    this.#socket = socket;
    this.#timeout = timeout;
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => {
      failure = 'The connection was lost.';
      socket.send(first);
    };
    socket.onmessage = ({ data }) => {
      if (this.#error) return;
      this.#frames.push(data);
      this.#stopWaiting();
    };
    socket.onerror = socket.onclose = () => this.#end(new ConnectionLost(failure));
    this.expectFrame();
  }

  send(bytes: Uint8Array<ArrayBuffer>): void {
    if (this.#socket.readyState === OPEN) this.#socket.send(bytes);
  }

  /** Counts the connection as lost unless a frame comes in time. A browser may take minutes to notice by itself. */
  expectFrame(): void {
    if (this.#error || this.#frames.length) return;
    const giveUp = () => this.close(new ConnectionLost('The server did not answer.'));
    this.#deadline ??= startTimer(giveUp, this.#timeout);
  }

  /** Returns the next frame. After the last one, it throws the reason for the end. */
  async receive(): Promise<Data> {
    for (;;) {
      const frame = this.#frames.shift();
      if (frame !== undefined) return decode(new Uint8Array(frame));
      if (this.#error) throw this.#error;
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  close(error: RemoteError = new ConnectionLost('The connection was closed.')): void {
    this.#frames = [];
    this.#end(error);
    this.#socket.close();
  }

  #end(error: RemoteError): void {
    this.#error ??= error;
    this.#stopWaiting();
  }

  #stopWaiting(): void {
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    this.#wake?.();
  }
}
