"""A tower defence: `architect play examples/towers`."""

MOD_NAME = 'towers'
MOD_MODULES = ['components', 'rules']
MOD_CLIENT_MODULES = ['view']
PLUGINS = ['$vendor.animation', '$vendor.effects', '$vendor.particles', '$vendor.states', '$vendor.text']
PLUGIN_SETTINGS = {'animation': {'files': ['clips.yaml']}, 'states': {'paused': ['playing.paused', 'playing.over']}}
TEMPLATES = ['templates/']
SAVE_FILE = 'towers.db'
