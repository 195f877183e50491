MOD_MODULES = ['game']
PLUGINS = ['$vendor.tilemap']
TICK_RATE = 100
