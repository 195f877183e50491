"""The project's settings. Every key is optional."""

MOD_NAME = 'game'
MOD_VERSION = '0.1.0'
MOD_MODULES = ['components', 'systems']  # scanned for components and subsystems

TICK_RATE = 20
SEED = 1

BALLS = 3  # a key of your own: conf['BALLS']
