"""The dungeon, for one player or for many: `architect serve examples/dungeon`. docs/dungeon.md has a tour."""

MOD_NAME = 'dungeon'
MOD_VERSION = '1.0.0'
# A client runs none of `server`. It reads the signatures there, so that replies arrive as objects and not as dicts.
MOD_MODULES = ['shared', 'server']

# These bring what they need: stats, health, attributes, cooldown, movement, combat and inventory.
PLUGINS = ['$vendor.ai', '$vendor.status', '$vendor.loot', '$vendor.shop', '$vendor.dialogue']
PLUGIN_SETTINGS = {
    'inventory': {'files': ['data/items.yaml']},
    'shop': {'files': ['data/shops.yaml']},
    'dialogue': {'files': ['data/dialogues.yaml']},
}

TEMPLATES = ['templates/']
SCENES = ['scenes/']
