/** The entry point in Node, which has no WebSocket of its own before version 22. */

import NodeSocket from 'ws';
import { platform } from './platform.ts';

// No limit, because a client's first state is as large as the world.
platform.openSocket = (url) => new NodeSocket(url, { maxPayload: 0, perMessageDeflate: false }) as unknown as WebSocket;
platform.storage = () => null; // the clients of one process, such as bots, must not share a seat

export * from './index.ts';
