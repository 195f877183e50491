# Keys and gamepad buttons become actions: docs/input.md
actions:
  move: {kind: 2d, modifiers: DeadZone}
  start: {kind: button, triggers: Pressed}
  pause: {kind: button, triggers: Pressed}
contexts:
  default:
    bindings:
      start: [space, gamepad a]
      pause: [escape, gamepad start]
      move:
        - {key: w, modifiers: [SwizzleAxis, Negate]}
        - {key: a, modifiers: Negate}
        - {key: s, modifiers: SwizzleAxis}
        - d
        - gamepad left_xy
