widgets:
  - {type: label, at: [12, 8], text: Gems $score.gems   Lives $score.lives}
  - {type: label, anchor: top_right, at: [12, 8], text: Best $rules.best, color: gold}
  - type: panel
    anchor: center
    visible: $banner
    children:
      - {type: label, text: $banner.heading, font: title, align: center}
      - {type: label, text: $banner.prompt, align: center}
