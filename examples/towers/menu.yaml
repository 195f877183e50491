keys: {return: on_back, space: on_back}
widgets:
  - type: panel
    anchor: center
    padding: 24
    gap: 12
    children:
      - type: row
        children:
          - {type: image, image: sheet, frame: 2}
          - {type: image, image: sheet, frame: 6}
          - {type: image, image: sheet, frame: 9}
          - {type: image, image: sheet, frame: 13}
      - {type: label, text: $heading, font: title, color: gold, align: center}
      - {type: label, text: Keep the monsters from the castle., color: gray, align: center, visible: not $game.outcome}
      - {type: button, text: Play, font: heading, on_click: on_back, visible: not $game.outcome}
      - {type: button, text: Play again, font: heading, on_click: on_back, visible: $game.outcome}
