"""Alone against bots, or with others on a poor network:

architect play examples/arena

architect serve examples/arena --port 8765
architect play examples/arena --connect ws://127.0.0.1:8765 --latency 150 --jitter 20

For browsers too, build the page in web/, serve it, and open http://127.0.0.1:8765:

npm ci --prefix clients/typescript
npm ci --prefix examples/arena/web
npm run build --prefix examples/arena/web
architect serve examples/arena --static examples/arena/web/dist

A server needs the extra `accounts`. In web/, `npm run dev` shows each edit at once, with that server running, and
`npm run schema` writes the types again after a change to the Python.
"""

MOD_NAME = 'arena'
MOD_MODULES = ['shared']
MOD_SERVER_MODULES = ['server', 'bots']
MOD_CLIENT_MODULES = ['client']
PLUGINS = ['$vendor.collision', '$vendor.appearance', '$vendor.input', '$vendor.accounts']
PLUGIN_SETTINGS = {'input': {'files': ['keys.yaml']}}
ROOMS = {'arena': {'seats': 4, 'keep': False, 'background': True, 'options': 'shared.Options'}}

TICK_RATE = 60
WINDOW_TITLE = 'WASD to move, the mouse to aim and shoot'
WINDOW_SIZE = 960, 640
