/** The entry point in Node, which has no WebSocket of its own before version 22. */

import NodeSocket from 'ws';
import { platform } from './platform.ts';

const options = {
  maxPayload: 0, // no limit, because a client's first state is as large as the world
  perMessageDeflate: false,
  closeTimeout: 2000, // until then, a server that doesn't answer keeps the process alive
};

platform.openSocket = (url) => new NodeSocket(url, options) as unknown as WebSocket;
platform.storage = () => null; // the clients of one process, such as bots, must not share a seat

export * from './index.ts';
