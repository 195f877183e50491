keys: {P: pause, R: restart, F5: save, F9: load}
widgets:
  - type: row
    width: 100%
    padding: 12
    gap: 24
    children:
      - {type: label, text: Gold $game.gold, font: heading, color: gold}
      - {type: label, text: Lives $game.lives, font: heading, color: red}
      - {type: label, text: Wave $wave, font: heading}
      - {type: label, id: notice, text: $notice, width: fill, align: right}
  - type: row
    anchor: bottom_left
    at: [12, 10]
    children:
      - type: list
        id: shop
        items: $shop
        horizontal: true
        row: {type: button, text: $item.kind $item.cost, on_click: choose}
      - {type: label, text: Building $kind}
  - type: row
    anchor: bottom_right
    at: [12, 10]
    children:
      - {type: button, text: Pause (P), on_click: pause}
      - {type: button, text: Restart (R), on_click: restart}
      - {type: button, text: Save (F5), on_click: save}
      - {type: button, id: load, text: Load (F9), on_click: load}
  - type: panel
    anchor: center
    padding: 24
    visible: $banner
    children:
      - {type: label, text: $banner, font: title}
