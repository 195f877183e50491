MOD_NAME = 'swarm'
MOD_VERSION = '1.0.0'
MOD_MODULES = ['components', 'systems']

TICK_RATE = 60
SEED = 1

SWARM_SIZE = 100_000
