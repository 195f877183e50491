"""Items, and the bags that hold them.

hero = world.spawn(SlotInventory(20))
world.get(hero, Inventory).add_item(manager.get(Items).stack('potion', 3))
"""

from .bags import Inventory, SlotInventory, StackInventory
from .items import GOLD, InventoryPlugin, InventorySystem, ItemDef, Items
from .refusals import BadCount, Gone, NoRoom, NotEnough, NotOffered
from .stacks import ItemStack, checked_count

__all__ = [
    'GOLD',
    'BadCount',
    'Gone',
    'Inventory',
    'InventoryPlugin',
    'InventorySystem',
    'ItemDef',
    'ItemStack',
    'Items',
    'NoRoom',
    'NotEnough',
    'NotOffered',
    'SlotInventory',
    'StackInventory',
    'checked_count',
]
