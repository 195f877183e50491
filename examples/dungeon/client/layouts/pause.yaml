widgets:
  - type: panel
    anchor: center
    width: 320
    padding: 22
    gap: 10
    children:
      - {type: label, text: Paused, font: title, align: center, visible: $is_alone}
      - {type: label, text: The game goes on, font: heading, align: center, visible: not $is_alone}
      - {type: button, text: Resume, on_click: close}
      - {type: button, text: Sound is $sound, on_click: mute}
      - {type: button, id: restart, text: New game, on_click: restart}
      - {type: button, id: quit, text: Quit, on_click: quit}
