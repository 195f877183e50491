keys: {r: rise}
widgets:
  - type: panel
    anchor: bottom
    at: [0, 90]
    width: 520
    padding: 20
    gap: 10
    children:
      - {type: label, text: You died, font: title, color: red, align: center}
      - {type: label, text: 'You will wake in the camp, with all that you carry.', align: center}
      - type: row
        enabled: not $wait  # so that a late click from the fight doesn't start a new game
        children:
          - {type: button, text: Rise in $wait, visible: $wait, width: fill}
          - {type: button, text: '[$me.keys.r] Rise', color: gold, visible: not $wait, width: fill, on_click: rise}
          - {type: button, text: New game, width: fill, on_click: restart}
          - {type: button, text: Quit, width: fill, on_click: quit}
      - {type: label, text: $me.notice, visible: $me.notice, color: orange, align: center}
