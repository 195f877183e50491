# An object of one of these classes in maps/meadow.tmx becomes an entity. The map is on layer 1, and the hero on 2.
hero:
  components:
    Hero:
    Gravity: {acceleration: 1900, max_fall: 700}
    Collider: {shape: box, size: [16, 32], layer: 2, mask: 1}
    Sprite: {image: tiles, frame: 8, layer: 1}
    Emitter: {offset: [0, 14], lifetime: 0.4, speed: [5, 20], gravity: [0, -60], size: 4, end_size: 9, color: '#f4efe0', layer: 1}

beetle:
  components:
    Harmful: {can_be_stomped: true}
    Patrol: {distance: 64, speed: 40}
    Collider: {shape: box, size: [24, 18], sensor: true, mask: 2}
    Sprite: {image: tiles, frame: 11}
    Emitter: {rate: 0, lifetime: 0.5, speed: [60, 160], gravity: [0, 400], size: 6, color: '#6c3483', layer: 2}

lift:
  components:
    Patrol: {speed: 90}
    Collider: {shape: box, one_way: true}
    Sprite: {image: maps/lift.png}

spikes:
  components:
    Harmful:
    Collider: {shape: box, size: [22, 8], sensor: true, mask: 2}
    Sprite: {image: tiles, frame: 5}

coin:
  components:
    Coin:
    Collider: {size: [24, 24], sensor: true, mask: 2}
    Sprite: {image: tiles, frame: 6}
    Emitter: {rate: 3, lifetime: 0.6, speed: [40, 140], drag: 5, size: 6, end_size: 1, end_alpha: 1, color: white, end_color: gold}

flag:
  components:
    Flag:
    Collider: {shape: box, size: [16, 96], sensor: true, mask: 2}
    Sprite: {image: tiles, frame: 7}
