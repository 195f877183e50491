widgets:
  - type: column
    at: [16, 12]
    width: 250
    gap: 4
    visible: $look
    children:
      - type: row
        children:
          - {type: label, text: $look.name, font: heading, width: fill}
          - {type: image, image: gold, height: 28}
          - {type: label, id: gold, text: $gold, font: heading, color: gold}
      - {type: bar, id: health, value: $hit_points, max: $most_hit_points, text: $hit_points / $most_hit_points, color: red}
      - {type: bar, value: $exp, max: 100, text: Level $level, color: purple}
      - {type: label, text: Attack $stats.attack.value    Defense $stats.defense.value, font: small}
      - {type: label, id: effects, text: $effects, color: '#6ff0ff'}
  - {type: text, anchor: top_right, at: [16, 14], width: -300, align: right, text: $goal, color: gold}
  - type: panel
    anchor: top
    at: [0, 70]
    padding: 8
    visible: $notice
    children: [{type: label, id: notice, text: $notice}]
  - type: column
    anchor: bottom
    at: [0, 10]
    children:
      - {type: label, text: '[$keys.talk] Talk to $listener.name', visible: $listener, font: heading, align: center}
      - type: row
        width: 346
        children:
          - {type: bar, id: nova, value: $nova.charge, text: '[$keys.nova] $nova.text', color: '#2f6fb8', font: normal, width: 170, height: 30}
          - {type: bar, value: $potion.charge, text: '[$keys.drink] $potion.text', color: '#a8324f', font: normal, width: 170, height: 30}
      - type: label
        text: '[$keys.walk] Walk    [$keys.attack] Attack    [$keys.talk] Talk    [$keys.bag] Bag    [$keys.pause] Menu'
        font: small
        align: center
