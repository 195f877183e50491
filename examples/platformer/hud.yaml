widgets:
  - {type: label, at: [40, 8], text: $score, font: heading, color: '#14101c'}
