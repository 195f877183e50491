keys: {P: pause, escape: pause, R: restart, ctrl+s: save, F5: save, F9: load}
widgets:
  - type: panel
    at: [8, 6]
    padding: 6
    children:
      - type: row
        children:
          - {type: image, image: sheet, frame: 14, width: 28, height: 28}
          - {type: label, text: $towers.game.gold, font: heading, color: gold, width: 64}
          - {type: image, image: sheet, frame: 15, width: 28, height: 28}
          - {type: label, text: $towers.game.lives, font: heading, color: red, width: 48}
          - {type: label, text: Wave $wave, font: heading}
  - type: panel
    anchor: top_right
    at: [8, 6]
    padding: 8
    visible: $notice
    children:
      - {type: label, id: notice, text: $notice}
  - type: panel
    anchor: bottom_left
    at: [8, 4]
    padding: 4
    children:
      - type: row
        gap: 8
        children:
          - type: list
            id: shop
            items: $shop
            horizontal: true
            row:
              type: row
              gap: 0
              on_click: choose
              children:
                - {type: image, image: sheet, frame: $item.frame, width: 40, height: 40}
                - {type: button, id: buy, text: $item.kind $item.cost, height: 40, on_click: choose}
          - {type: label, text: Building $kind, color: gold, width: 132, height: 40}
  - type: row
    anchor: bottom_right
    at: [8, 12]
    gap: 4
    children:
      - {type: button, font: small, text: Pause (P), on_click: pause}
      - {type: button, font: small, text: Restart (R), on_click: restart}
      - {type: button, font: small, text: Save (Ctrl+S), on_click: save}
      - {type: button, font: small, text: Load (F9), on_click: load}
