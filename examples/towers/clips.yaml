waddle:
  mode: loop
  curves:
    Sprite.angle: [[0, -0.12], [0.25, 0.12], [0.5, -0.12]]
    Sprite.offset: [[0, [0, -0.1]], [0.125, [0, -0.2]], [0.25, [0, -0.1]], [0.375, [0, -0.2]], [0.5, [0, -0.1]]]

float:
  curves:
    Text.offset: [[0, [0, -0.3], quad_out], [0.9, [0, -1.1]]]
    Text.alpha: [[0.6, 1], [0.9, 0]]
