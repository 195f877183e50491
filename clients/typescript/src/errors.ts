/** The errors of joining, logging in and calling. */

/** Why something failed. A later server may send other codes. */
export type ErrorCode =
  | ('refused' | 'unknown' | 'arguments' | 'busy' | 'failed' | 'timeout' | 'lost')
  | ('version' | 'schema' | 'protocol' | 'kicked' | 'replaced' | 'left' | 'ended' | 'slow' | 'expired' | 'shutdown')
  | ('missing' | 'full' | 'locked' | 'options' | 'login' | 'attempts' | 'unavailable' | 'rooms' | 'moved');

/** A call or a join failed, or the connection ended. */
export class RemoteError extends Error {
  override name = 'RemoteError';
  readonly code: ErrorCode;

  constructor(message: string, code: ErrorCode = 'failed', options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** The game refused a call or a login. The message is for the player. Throw it in a handler to refuse the server. */
export class Refused extends RemoteError {
  override name = 'Refused';

  constructor(message: string) {
    super(message, 'refused');
  }
}

/** There is no connection, or it ended before the reply came. The call may have run, but at most once. */
export class ConnectionLost extends RemoteError {
  override name = 'ConnectionLost';

  constructor(message: string) {
    super(message, 'lost');
  }
}

/** No reply came in time. The call may have run, but at most once. */
export class CallTimeout extends RemoteError {
  override name = 'CallTimeout';

  constructor(message: string) {
    super(message, 'timeout');
  }
}

/** The game has ended the match. This is a normal end, and not a failure. */
export class MatchEnded extends RemoteError {
  override name = 'MatchEnded';
  /** What the game gave to `Rooms.end`. */
  readonly result: unknown;

  constructor(result: unknown) {
    super('The match has ended.', 'ended');
    this.result = result;
  }
}

/** Builds the error that a server reported. */
export function errorOf(code: ErrorCode, message: string): RemoteError {
  const Known = code === 'refused' ? Refused : code === 'lost' ? ConnectionLost : undefined;
  return Known ? new Known(message) : new RemoteError(message, code);
}

/** Any other error that comes from reading a server's message means that the message was malformed. */
export function asRemoteError(error: unknown): RemoteError {
  if (error instanceof RemoteError) return error;
  return new RemoteError(`The server's message can't be read: ${error}`, 'protocol', { cause: error });
}
