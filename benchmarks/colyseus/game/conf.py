import json
import os

MOD_MODULES = ['movers']
TICK_RATE = 20

if json.loads(os.environ['CASE'])['rooms']:
    ROOMS = {'game': {'seats': 4, 'keep': False}}
