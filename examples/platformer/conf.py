MOD_NAME = 'platformer'
MOD_MODULES = ['rules']
MOD_CLIENT_MODULES = ['view']
PLUGINS = ['$vendor.collision', '$vendor.appearance', '$vendor.input', '$vendor.particles']
PLUGIN_SETTINGS = {'input': {'files': ['keys.yaml']}}
TEMPLATES = ['things.yaml']
SCENES = ['maps/']

TICK_RATE = 60
WINDOW_TITLE = 'Arrows to run, Space to jump, R to start again'
WINDOW_SIZE = 1280, 720
