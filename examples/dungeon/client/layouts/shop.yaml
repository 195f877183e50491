keys: {e: close, t: close}
widgets:
  - type: panel
    anchor: center
    width: 660
    padding: 18
    gap: 10
    children:
      - type: row
        children:
          - {type: label, text: Wares, font: heading, width: fill}
          - {type: image, image: gold, height: 28}
          - {type: label, text: $gold, font: heading, color: gold}
      - type: list
        id: wares
        items: $wares
        row:
          type: row
          children:
            - {type: image, image: $item.offer.item_id, height: 42}
            - type: column
              width: fill
              gap: 0
              children:
                - {type: label, text: $item.offer.name}
                - {type: label, text: $item.about, font: small, color: gray}
            - {type: label, text: You have $item.owned, visible: $item.owned, font: small, color: gray}
            - type: button
              id: buy
              text: '[$item.number] Buy for $item.offer.price'
              color: $item.price_color
              enabled: $item.is_in_stock
              width: 150
              on_click: buy
            - {type: button, id: sell, text: Sell for $item.offer.sell_price, enabled: $item.owned, width: 120, on_click: sell}
      - type: row
        children:
          - {type: label, id: notice, text: $me.notice, color: orange, width: fill}
          - {type: button, text: '[$me.keys.e] Leave', on_click: close}
