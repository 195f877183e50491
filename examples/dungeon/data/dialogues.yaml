merchant_main:
  greeting:
    text: Welcome to the last dry spot in this cave.
    choices:
      - text: I'm new here.
        unless: {flag: welcomed}
        do: [{give_item: potion}, {set_flag: welcomed}]
        next: gift
      - {text: Tell me about the dragon., next: dragon}
      - Goodbye.
  gift: Then take a potion, and start with the slimes to the east. They swallow coins.
  dragon: One bite and you're done. Stun it with your nova, strike, and run. Only Dragonbane cuts that hide.

dragon_boss:
  greeting:
    text: Few come this close twice.
    choices:
      - {text: I have brought Dragonbane., if: {has_item: dragonbane}, next: worried}
      - I was just leaving.
  worried: That woman will sell anything to anyone.
