"""The project's settings: docs/conf.md. To see your edits as you play, run `architect play --watch`."""

MOD_NAME = 'game'
MOD_VERSION = '0.1.0'
MOD_MODULES = ['components', 'rules', 'view']  # scanned for components and subsystems

PLUGINS = ['$vendor.effects', '$vendor.input', '$vendor.particles', '$vendor.states']
PLUGIN_SETTINGS = {'input': {'files': ['controls.yaml']}}
SAVE_FILE = 'scores.db'
TICK_RATE = 60
SEED = None  # a different game each time
WINDOW_SIZE = (1280, 720)
