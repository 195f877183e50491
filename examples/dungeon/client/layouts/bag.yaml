keys: {o: sort}
widgets:
  - type: panel
    at: [16, 145]
    width: 340
    children:
      - type: row
        children:
          - {type: label, text: Bag, font: heading, width: fill}
          - {type: button, id: sort, text: '[$me.keys.o] Order by $order', on_click: sort}
      - type: list
        id: rows
        items: $rows
        row:
          type: row
          on_click: use
          children:
            - {type: image, image: $item.item_id, height: 42}
            - type: column
              width: fill
              gap: 0
              children:
                - {type: label, text: $item.name}
                - {type: label, text: $item.about, font: small, color: gray}
            - {type: label, text: $item.weight kg, visible: $item.weight, font: small, color: gray}
            - {type: label, text: $item.count, width: 36, align: right}
      - {type: label, text: $slots. Your best gear is always in use., font: small, color: gray}
