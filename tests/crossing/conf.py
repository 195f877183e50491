MOD_MODULES = ['game']
PLUGINS = ['$vendor.collision', '$vendor.navigation', '$vendor.attachment', '$vendor.states']
PLUGIN_SETTINGS = {'states': {'names': ['playing', 'playing.paused', 'title']}}
