# Each tower has a shot below, and an effect. The shop shows the first frames of the sheet, in this order.
arrow:
  type: tower
  components:
    Tower: {cost: 30, reach: 2.5, damage: 3, reload: 0.6}
    Sprite: {image: sheet, frame: 0, layer: 1}
    StateScoped: {state: playing}

frost: {extends: arrow, cost: 40, damage: 1, chill: 1.5, frame: 1}
cannon: {extends: arrow, cost: 70, reach: 3.5, damage: 20, reload: 1.6, frame: 2}

arrow_shot:
  components:
    Sprite: {image: sheet, frame: 3, layer: 2}

frost_shot:
  components:
    Sprite: {image: sheet, frame: 4, layer: 2}
    Emitter: {rate: 90, lifetime: 0.4, speed: 0.4, size: 0.14, end_size: 0.04, color: '#c8f0ff', layer: 2}

cannon_shot:
  components:
    Sprite: {image: sheet, frame: 5, layer: 2}
    Emitter: {rate: 70, lifetime: 0.5, speed: 0.3, size: 0.12, end_size: 0.36, color: '#d8d8d8', alpha: 0.6, layer: 2}
