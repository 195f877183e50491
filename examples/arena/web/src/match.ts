/** One match: ties the room to the controls, the prediction, the picture and the scores. */

import type { Room } from '@architect-ecs/client';
import { TileMap } from '@architect-ecs/client/tilemap';
import { readControls } from './controls.ts';
import { addBurst, addTracer, draw, viewOf } from './draw.ts';
import type { Game } from './game.generated.ts';
import { find, type Score, showScores, showText } from './page.ts';
import { shoot, trace, walk } from './step.ts';
import { vector } from './vector.ts';

export function playMatch(room: Room<Game>): void {
  const { world, interpolation, prediction } = room;
  let map: TileMap;
  room.onAdd('TileMap', (_, { grid }) => (map = new TileMap(grid)));

  room.onTick(() => {
    for (const [, controls, at] of world.query('Controls', 'Transform')) readControls(controls, at, viewOf(map));
  });
  room.predict(['Controls', 'Transform', 'Gun'], (_, controls, at, gun, dt) => {
    walk(map, controls, at, dt);
    // The tracer shows at once. The server says later whether it hit.
    if (shoot(controls, gun, dt) && !prediction.repeating) addTracer({ ...at }, trace(map, at), 'white');
  });

  interpolation.follow('Transform', { jump: 64 });
  interpolation.followEvents('Shot');
  room.on('Shot', ({ shooter, start, end, is_hit }) => {
    if (shooter !== room.entity) addTracer(vector(...start), vector(...end), 'salmon');
    if (is_hit) addBurst(vector(...end));
  });

  const updateScores = () => {
    const fighters = world.query('Fighter', 'Shape');
    const scores = fighters.map(([, { name, score }, { color }]): Score => [name, score, String(color)]);
    showScores(find('#scores'), scores);
  };
  room.onAdd('Fighter', updateScores);
  room.onChange('Fighter', updateScores);
  room.onRemove('Fighter', updateScores);

  requestAnimationFrame(function frame() {
    if (room.status === 'offline') return;
    requestAnimationFrame(frame);
    draw(room, map);
    const winner = world.singleton('Match')?.winner;
    showText('#notice', room.status === 'reconnecting' ? 'Reconnecting…' : winner ? `${winner} has won!` : '');
    showText(
      '#network',
      `Round trip: ${Math.round(1000 * room.roundTrip)} ms · Corrections: ${prediction.corrections}`,
    );
  });
}
