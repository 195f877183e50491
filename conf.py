"""The demo: rabbits in a meadow, under a sky that two plugins run. Try `architect run --ticks 400`."""

MOD_NAME = 'meadow'
MOD_VERSION = '1.0.0'
MOD_MODULES = ['meadow']

# Weather depends on daynight, so daynight attaches first whatever the order here.
PLUGINS = ['$user.weather', '$user.daynight']
PLUGIN_SETTINGS = {
    'daynight': {'day_seconds': 2.0},
    'weather': {'rain_chance': 0.3, 'storm_chance': 0.15},
}

TICK_RATE = 20
SEED = 1

RABBITS = 12
