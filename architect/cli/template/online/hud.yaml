widgets:
  - type: list
    at: [12, 8]
    width: 320
    items: $players
    row: {type: label, text: '$item.name   Coins $item.coins   Wins $item.wins'}
  - {type: label, anchor: bottom, at: [0, 8], text: $prompt, color: gray}
