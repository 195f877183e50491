widgets:
  - type: panel
    anchor: center
    width: 520
    padding: 22
    gap: 10
    children:
      - {type: label, text: Victory, font: title, color: gold, align: center}
      - {type: label, text: 'Cinder is dead, and the hoard is yours.', align: center}
      - type: row
        children:
          - {type: button, text: Stay a while, width: fill, on_click: close}
          - {type: button, id: restart, text: New game, width: fill, on_click: restart}
          - {type: button, text: Quit, width: fill, on_click: quit}
