"""Alone against bots, or with others on a poor network:

architect play examples/arena

architect serve examples/arena --port 8765
architect play examples/arena --connect ws://127.0.0.1:8765 --latency 150 --jitter 20
"""

MOD_NAME = 'arena'
MOD_MODULES = ['shared']
MOD_SERVER_MODULES = ['server', 'bots']
MOD_CLIENT_MODULES = ['client']
PLUGINS = ['$vendor.collision', '$vendor.appearance', '$vendor.input']
PLUGIN_SETTINGS = {'input': {'files': ['keys.yaml']}}
ROOMS = {'arena': {'seats': 4, 'keep': False, 'options': 'shared.Options'}}

TICK_RATE = 60
WINDOW_TITLE = 'WASD to move, the mouse to aim and shoot'
WINDOW_SIZE = 960, 640
