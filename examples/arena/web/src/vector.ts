export type Vector = { x: number; y: number };

export const vector = (x: number, y: number): Vector => ({ x, y });
export const times = (a: Vector, scale: number): Vector => vector(a.x * scale, a.y * scale);
export const plus = (a: Vector, b: Vector, scale = 1): Vector => vector(a.x + b.x * scale, a.y + b.y * scale);
export const dot = (a: Vector, b: Vector): number => a.x * b.x + a.y * b.y;
export const cross = (a: Vector, b: Vector): number => a.x * b.y - a.y * b.x;
