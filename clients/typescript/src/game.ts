/** The types that tie a client to one game. `architect schema --typescript` writes a `Game` for yours. */

/** An entity's id. Singletons belong to entity 0. */
export type Entity = number;

/** Data whose type only the server's schema knows. */
// biome-ignore lint/suspicious/noExplicitAny: see above
export type Data = any;

export type Fields = Record<string, Data>;

/** What every generated `Game` has. */
export interface GameTypes {
  components: object;
  serverMethods: object;
  clientMethods: object;
  serverEvents: object;
  clientEvents: object;
  rooms: object;
}

/** The game of a client that has no generated types. Any name is allowed. */
export interface AnyGame {
  components: Record<string, Data>;
  serverMethods: Record<string, (...args: Data[]) => Data>;
  clientMethods: Record<string, (...args: Data[]) => Data>;
  serverEvents: Record<string, Data>;
  clientEvents: Record<string, Data>;
  rooms: Record<string, Data>;
}

export type Name<Table> = keyof Table & string;
export type ComponentName<G extends GameTypes> = Name<G['components']>;
export type Arguments<Method> = Method extends (...args: infer A) => unknown ? A : never;
export type Result<Method> = Method extends (...args: never) => infer R ? R : never;

/** An entity, and then its component for each of the names. */
export type Row<G extends GameTypes, Names extends ComponentName<G>[]> = [
  entity: Entity,
  ...{ [I in keyof Names]: G['components'][Names[I] & ComponentName<G>] },
];
