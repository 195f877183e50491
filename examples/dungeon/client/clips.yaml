# Every figure's sheet has the same poses (art.py), so all share these clips.
stand: {frames: [0, 1], fps: 2, mode: loop}
walk: {frames: [2, 3, 4, 5], fps: 9, mode: loop}
strike: {frames: [6, 7, 7, 6], fps: 14, layer: 1}
flinch: {layer: 2, curves: {Sprite.tint: [[0, [255, 60, 60]], [0.3, [255, 255, 255]]]}}
fall: {mode: hold, frames: [0], fps: 4, curves: {Sprite.angle: [[0, 0], [0.25, -1.57]]}}
glint: {mode: loop, curves: {Sprite.offset: [[0, [0, 0]], [0.5, [0, -5]], [1, [0, 0]]]}}
perish: {mode: hold, curves: {Sprite.alpha: [[0, 1], [0.5, 0]], Sprite.scale: [[0, 1], [0.5, 1.4]]}}
