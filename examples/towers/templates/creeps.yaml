grunt:
  type: creep
  components:
    Creep: {health: 12, speed: 1.6, bounty: 7}
    Sprite: {image: sheet, frame: 6, layer: 1}
    Animator: {autoplay: waddle}
    StateScoped: {state: playing}

runner: {extends: grunt, health: 6, speed: 3, frame: 7}
brute: {extends: grunt, health: 70, speed: 1.1, bounty: 20, frame: 8}
ogre: {extends: grunt, health: 260, speed: 0.9, bounty: 50, frame: 9}
