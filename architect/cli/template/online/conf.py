"""The project's settings: docs/conf.md. Play alone with `architect play`, or together, in three terminals:

architect serve --watch
architect play --watch --connect ws://127.0.0.1:8765 --login ann
architect play --watch --connect ws://127.0.0.1:8765 --login bob --latency 150

To let other machines join, see docs/serving.md.
"""

MOD_NAME = 'game'
MOD_VERSION = '0.1.0'
MOD_MODULES = ['shared']
MOD_SERVER_MODULES = ['server']
MOD_CLIENT_MODULES = ['client']

PLUGINS = ['$vendor.appearance', '$vendor.input', '$vendor.particles', '$vendor.text']
PLUGIN_SETTINGS = {'input': {'files': ['controls.yaml']}}
TICK_RATE = 60
