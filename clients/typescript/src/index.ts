/** The client for Architect's servers. Start from `Client`. */

export type { Account, Credentials, PlayerId } from './account.ts';
export { Client, type ClientOptions, type JoinOptions, type RoomInfo } from './client.ts';
export type { Status } from './connection.ts';
export { CallTimeout, ConnectionLost, type ErrorCode, MatchEnded, Refused, RemoteError } from './errors.ts';
export type { AnyGame, Entity, GameTypes, Row } from './game.ts';
export type { Interpolation } from './interpolation.ts';
export type { Unsubscribe } from './listeners.ts';
export type { KeyValueStorage } from './platform.ts';
export type { Prediction } from './prediction.ts';
export type { Patches } from './replica.ts';
export type { Room } from './room.ts';
export type { FollowOptions } from './track.ts';
export type { NdArray } from './values.ts';
export type { World } from './world.ts';
