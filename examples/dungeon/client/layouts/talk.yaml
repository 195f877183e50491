keys: {t: shop, e: close}
widgets:
  - type: panel
    anchor: bottom
    at: [0, 8]
    width: 640
    padding: 18
    children:
      - type: row
        children:
          - {type: image, image: $look.kind, height: 56}
          - {type: label, text: $look.name, font: heading, color: gold}
      - {type: text, id: line, text: $text}
      - type: list
        items: $replies
        row: {type: button, text: '[$item.number] $item.text', align: left, on_click: reply}
      - type: row
        children:
          - {type: button, text: '[$me.keys.t] Trade', color: gold, visible: $has_shop, width: fill, on_click: shop}
          - {type: button, text: '[$me.keys.e] Leave', width: fill, on_click: close}
      - {type: label, text: $me.notice, visible: $me.notice, color: orange}
