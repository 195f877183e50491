widgets:
  - {type: label, at: [48, 8], text: $scores}
  - {type: label, at: [48, 608], text: $status}
