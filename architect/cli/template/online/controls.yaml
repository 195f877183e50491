# Keys and gamepad buttons become actions: docs/input.md
actions:
  move: {kind: 2d, modifiers: DeadZone}
contexts:
  default:
    bindings:
      move:
        - {key: w, modifiers: [SwizzleAxis, Negate]}
        - {key: a, modifiers: Negate}
        - {key: s, modifiers: SwizzleAxis}
        - d
        - gamepad left_xy
