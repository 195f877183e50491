"""In three terminals:

architect serve examples/coins --port 8765
architect run examples/coins --connect ws://127.0.0.1:8765 --login ann
architect run examples/coins --connect ws://127.0.0.1:8765 --login bob
"""

MOD_NAME = 'coins'
MOD_VERSION = '1.0.0'
MOD_MODULES = ['shared']
MOD_SERVER_MODULES = ['server']
MOD_CLIENT_MODULES = ['client']
