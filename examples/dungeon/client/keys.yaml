actions:
  walk: 2d
  attack: button
  nova: {triggers: Pressed}
  drink: {triggers: Pressed}
  talk: {triggers: Pressed}
  bag: {triggers: Pressed}
  pause: {triggers: Pressed}

contexts:
  playing:
    bindings:
      walk:
        - {key: w, modifiers: [SwizzleAxis, Negate]}
        - {key: a, modifiers: Negate}
        - {key: s, modifiers: SwizzleAxis}
        - d
        - {key: up, modifiers: [SwizzleAxis, Negate]}
        - {key: left, modifiers: Negate}
        - {key: down, modifiers: SwizzleAxis}
        - right
        - {key: gamepad left_xy, modifiers: DeadZone}
      attack: [space, mouse left, gamepad x]
      nova: [q, mouse right, gamepad y]
      drink: [r, gamepad right_shoulder]
      talk: [e, gamepad a]
      bag: [i, tab, gamepad back]
      pause: [escape, gamepad start]
