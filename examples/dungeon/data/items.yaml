# Gold is always an item. What a piece of gear does is in server/heroes.py.
potion: {name: Potion, max_stack: 5, weight: 0.5}
sword: {name: Iron sword, max_stack: 1, weight: 3}
shield: {name: Oak shield, max_stack: 1, weight: 4}
dragonbane: {name: Dragonbane, max_stack: 1, weight: 5}
dragon_scale: {name: Dragon scale, max_stack: 10, weight: 1}
legendary_sword: {name: Legendary sword, max_stack: 1, weight: 3}
