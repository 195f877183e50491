grunt:
  type: creep
  components: [Creep, Shape]
  health: 12
  speed: 1.6
  bounty: 7
  kind: circle
  color: '#c0392b'
  size: [0.55, 0.55]
  layer: 2

runner: {extends: grunt, health: 6, speed: 3, color: '#f06fb0', size: [0.4, 0.4]}
brute: {extends: grunt, health: 70, speed: 1.1, bounty: 20, color: '#6c3483', size: [0.7, 0.7]}
ogre: {extends: grunt, health: 260, speed: 0.9, bounty: 50, color: '#22252e', size: [0.9, 0.9]}
