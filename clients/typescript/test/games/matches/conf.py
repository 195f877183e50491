MOD_MODULES = ['game']
TICK_RATE = 50
LEASE_SECONDS = 3
ROOMS = {
    'town': {'seats': 50},
    'arena': {'seats': 2, 'keep': False, 'options': 'game.Options'},
    'ranked': {'seats': 50, 'keep': False, 'queue': 'arena'},
}
