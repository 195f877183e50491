// Written by `architect schema --typescript`. Don't edit it: run that command again.

export interface Shape {
  kind: 'circle' | 'rect';
  color: [number, number, number] | string;
  size: [number, number];
  outline: number;
  layer: number;
  alpha: number;
  offset: [number, number];
}

export interface Sprite {
  image: string;
  frame: number;
  layer: number;
  scale: number | [number, number];
  flip: boolean;
  angle: number;
  tint: [number, number, number] | string;
  alpha: number;
  offset: [number, number];
}

export interface Stat {
  base_value: number;
  modifiers: Modifier[];
}

export interface Health {
  max: number;
  regen_rate: number;
  current: number;
  death_reported: boolean;
}

export interface Unhealable {}

export interface Attributes {
  max_hp: Stat;
  max_mp: Stat;
  attack: Stat;
  defense: Stat;
  speed: Stat;
  mp: number;
}

export interface Transform {
  x: number;
  y: number;
  z: number;
  heading: number;
}

export interface Velocity {
  x: number;
  y: number;
  z: number;
}

export interface Movement {
  path: [number, number][];
}

export interface Stunned {}

export interface TileMap {
  grid: Grid;
  draw_layers: Map<string, number>;
}

export interface Collider {
  shape: 'circle' | 'box';
  size: [number, number];
  layer: number;
  mask: number;
  sensor: boolean;
  one_way: boolean;
}

export interface Gravity {
  acceleration: number;
  max_fall: number;
}

export interface Controls {
  x: number;
  y: number;
  aim: number;
  fire: boolean;
}

export interface Fighter {
  name: string;
  health: number;
  score: number;
}

export interface Gun {
  reloading: number;
}

export interface Match {
  winner: string | null;
}

export interface Shot {
  shooter: number;
  start: [number, number];
  end: [number, number];
  is_hit: boolean;
}

export interface Modifier {
  kind: 'ADDITIVE' | 'MULTIPLICATIVE' | 'OVERRIDE';
  value: number;
  priority: number;
  source: number | string | null;
}

export type Grid = GridData;

export interface GridData {
  design?: Uint8Array;
  cells?: Uint8Array[];
  rows?: string[];
  solid?: string;
  tile_size?: number;
  one_way?: string;
  shapes?: Map<string, [number, number][][]>;
  costs?: Map<string, number>;
  images?: Map<string, string>;
  colors?: Map<string, [number, number, number] | string>;
}

export interface Options {
  goal: number;
  fighters: number;
}

export namespace Sent {
  export interface Controls {
    x?: number;
    y?: number;
    aim?: number;
    fire?: boolean;
  }

  export interface Options {
    goal?: number | bigint;
    fighters?: number | bigint;
  }
}

export interface Game {
  components: {
    Shape: Shape;
    Sprite: Sprite;
    Stat: Stat;
    Health: Health;
    Unhealable: Unhealable;
    Attributes: Attributes;
    Transform: Transform;
    Velocity: Velocity;
    Movement: Movement;
    Stunned: Stunned;
    TileMap: TileMap;
    Collider: Collider;
    Gravity: Gravity;
    Controls: Controls;
    Fighter: Fighter;
    Gun: Gun;
    Match: Match;
  };
  serverMethods: {
    'Arena.rename': (name: string) => null;
  };
  clientMethods: {};
  serverEvents: {};
  clientEvents: {
    Shot: Shot;
  };
  rooms: {
    arena: Sent.Options;
  };
}

export const schema = {
  components: [
    {"name":"Shape","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"kind","type":{"kind":"literal","values":["circle","rect"]},"required":false},{"name":"color","type":{"kind":"union","members":[{"tag":"tuple[int, int, int]","type":{"kind":"tuple","items":[{"kind":"int"},{"kind":"int"},{"kind":"int"}]}},{"tag":"str","type":{"kind":"str"}}]},"required":false},{"name":"size","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]},"required":false},{"name":"outline","type":{"kind":"int"},"required":false},{"name":"layer","type":{"kind":"int"},"required":false},{"name":"alpha","type":{"kind":"float"},"required":false},{"name":"offset","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]},"required":false}]},
    {"name":"Sprite","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"image","type":{"kind":"str"},"required":false},{"name":"frame","type":{"kind":"int"},"required":false},{"name":"layer","type":{"kind":"int"},"required":false},{"name":"scale","type":{"kind":"union","members":[{"tag":"float","type":{"kind":"float"}},{"tag":"tuple[float, float]","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]}}]},"required":false},{"name":"flip","type":{"kind":"bool"},"required":false},{"name":"angle","type":{"kind":"float"},"required":false},{"name":"tint","type":{"kind":"union","members":[{"tag":"tuple[int, int, int]","type":{"kind":"tuple","items":[{"kind":"int"},{"kind":"int"},{"kind":"int"}]}},{"tag":"str","type":{"kind":"str"}}]},"required":false},{"name":"alpha","type":{"kind":"float"},"required":false},{"name":"offset","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]},"required":false}]},
    {"name":"Stat","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"base_value","type":{"kind":"float"},"required":false},{"name":"modifiers","type":{"kind":"list","name":"tuple","item":{"kind":"class","name":"Modifier"}},"required":false}]},
    {"name":"Health","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"max","type":{"kind":"float"},"required":false},{"name":"regen_rate","type":{"kind":"float"},"required":false},{"name":"current","type":{"kind":"float"},"required":false},{"name":"death_reported","type":{"kind":"bool"},"required":false}]},
    {"name":"Unhealable","replicate":"all","singleton":false,"bases":[],"fields":[]},
    {"name":"Attributes","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"max_hp","type":{"kind":"class","name":"Stat"},"required":false},{"name":"max_mp","type":{"kind":"class","name":"Stat"},"required":false},{"name":"attack","type":{"kind":"class","name":"Stat"},"required":false},{"name":"defense","type":{"kind":"class","name":"Stat"},"required":false},{"name":"speed","type":{"kind":"class","name":"Stat"},"required":false},{"name":"mp","type":{"kind":"float"},"required":false}]},
    {"name":"Transform","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"x","type":{"kind":"float"},"required":false},{"name":"y","type":{"kind":"float"},"required":false},{"name":"z","type":{"kind":"float"},"required":false},{"name":"heading","type":{"kind":"float"},"required":false,"angle":true}]},
    {"name":"Velocity","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"x","type":{"kind":"float"},"required":false},{"name":"y","type":{"kind":"float"},"required":false},{"name":"z","type":{"kind":"float"},"required":false}]},
    {"name":"Movement","replicate":"owner","singleton":false,"bases":[],"fields":[{"name":"path","type":{"kind":"list","name":"tuple","item":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]}},"required":false}]},
    {"name":"Stunned","replicate":"all","singleton":false,"bases":[],"fields":[]},
    {"name":"TileMap","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"grid","type":{"kind":"class","name":"Grid"},"required":true,"patchable":true},{"name":"draw_layers","type":{"kind":"map","key":{"kind":"str"},"item":{"kind":"float"}},"required":false}]},
    {"name":"Collider","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"shape","type":{"kind":"literal","values":["circle","box"]},"required":false},{"name":"size","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]},"required":false},{"name":"layer","type":{"kind":"int"},"required":false},{"name":"mask","type":{"kind":"int"},"required":false},{"name":"sensor","type":{"kind":"bool"},"required":false},{"name":"one_way","type":{"kind":"bool"},"required":false}]},
    {"name":"Gravity","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"acceleration","type":{"kind":"float"},"required":false},{"name":"max_fall","type":{"kind":"float"},"required":false}]},
    {"name":"Controls","replicate":"input","singleton":false,"bases":[],"fields":[{"name":"x","type":{"kind":"float"},"required":false},{"name":"y","type":{"kind":"float"},"required":false},{"name":"aim","type":{"kind":"float"},"required":false},{"name":"fire","type":{"kind":"bool"},"required":false}]},
    {"name":"Fighter","replicate":"all","singleton":false,"bases":[],"fields":[{"name":"name","type":{"kind":"str"},"required":true},{"name":"health","type":{"kind":"int"},"required":false},{"name":"score","type":{"kind":"int"},"required":false}]},
    {"name":"Gun","replicate":"owner","singleton":false,"bases":[],"fields":[{"name":"reloading","type":{"kind":"float"},"required":false}]},
    {"name":"Match","replicate":"all","singleton":true,"bases":[],"fields":[{"name":"winner","type":{"kind":"optional","item":{"kind":"str"}},"required":false}]},
  ],
  methods: [
    {"name":"Arena.rename","side":"server","parameters":[{"name":"name","type":{"kind":"str"},"required":true,"keyword":false}],"result":{"kind":"none"}},
  ],
  events: [
    {"name":"Shot","side":"client","fields":[{"name":"shooter","type":{"kind":"entity"},"required":true},{"name":"start","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]},"required":true},{"name":"end","type":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]},"required":true},{"name":"is_hit","type":{"kind":"bool"},"required":true}]},
  ],
  classes: {
    Modifier: {"tag":"Modifier","fields":[{"name":"kind","type":{"kind":"enum","name":"ModifierKind","members":["ADDITIVE","MULTIPLICATIVE","OVERRIDE"]},"required":true},{"name":"value","type":{"kind":"float"},"required":true},{"name":"priority","type":{"kind":"int"},"required":false},{"name":"source","type":{"kind":"optional","item":{"kind":"union","members":[{"tag":"Entity","type":{"kind":"entity"}},{"tag":"str","type":{"kind":"str"}}]}},"required":false}],"subclasses":[]},
    Stat: {"tag":"Stat","fields":[{"name":"base_value","type":{"kind":"float"},"required":false},{"name":"modifiers","type":{"kind":"list","name":"tuple","item":{"kind":"class","name":"Modifier"}},"required":false}],"subclasses":[]},
    Grid: {"tag":"Grid","data":{"kind":"class","name":"GridData"},"subclasses":[]},
    GridData: {"tag":"GridData","fields":[{"name":"design","type":{"kind":"bytes"},"required":false},{"name":"cells","type":{"kind":"list","name":"list","item":{"kind":"bytes"}},"required":false},{"name":"rows","type":{"kind":"list","name":"list","item":{"kind":"str"}},"required":false},{"name":"solid","type":{"kind":"str"},"required":false},{"name":"tile_size","type":{"kind":"float"},"required":false},{"name":"one_way","type":{"kind":"str"},"required":false},{"name":"shapes","type":{"kind":"map","key":{"kind":"str"},"item":{"kind":"list","name":"list","item":{"kind":"list","name":"tuple","item":{"kind":"tuple","items":[{"kind":"float"},{"kind":"float"}]}}}},"required":false},{"name":"costs","type":{"kind":"map","key":{"kind":"str"},"item":{"kind":"float"}},"required":false},{"name":"images","type":{"kind":"map","key":{"kind":"str"},"item":{"kind":"str"}},"required":false},{"name":"colors","type":{"kind":"map","key":{"kind":"str"},"item":{"kind":"union","members":[{"tag":"tuple[int, int, int]","type":{"kind":"tuple","items":[{"kind":"int"},{"kind":"int"},{"kind":"int"}]}},{"tag":"str","type":{"kind":"str"}}]}},"required":false}],"partial":true,"subclasses":[]},
    Options: {"tag":"Options","fields":[{"name":"goal","type":{"kind":"int"},"required":false},{"name":"fighters","type":{"kind":"int"},"required":false}],"subclasses":[]},
  },
  rooms: {
    arena: "Options",
  },
};
