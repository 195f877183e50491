arrow:
  type: tower
  components: [Tower, Shape]
  cost: 30
  reach: 2.5
  damage: 3
  reload: 0.6
  kind: rect
  color: '#f7dc6f'
  size: [0.7, 0.7]
  layer: 1

frost: {extends: arrow, cost: 40, damage: 1, chill: 1.5, color: '#85d8f7'}
cannon: {extends: arrow, cost: 70, reach: 3.5, damage: 20, reload: 1.6, color: '#f0883a'}
