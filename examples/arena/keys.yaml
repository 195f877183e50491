actions:
  right: 1d
  down: 1d
  fire: button

contexts:
  playing:
    bindings:
      right: [d, right, {key: a, modifiers: Negate}, {key: left, modifiers: Negate}]
      down: [s, down, {key: w, modifiers: Negate}, {key: up, modifiers: Negate}]
      fire: [mouse left, space]
