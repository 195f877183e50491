"""A tower defence: `architect play examples/towers`."""

MOD_NAME = 'towers'
MOD_MODULES = ['components', 'rules']
MOD_CLIENT_MODULES = ['view']
PLUGINS = ['$vendor.appearance']
TEMPLATES = ['data/creeps.yaml', 'data/towers.yaml']
SAVE_FILE = 'towers.db'
