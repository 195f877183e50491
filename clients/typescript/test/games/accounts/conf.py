PLUGINS = ['$vendor.accounts']
PLUGIN_SETTINGS = {'accounts': {'required': True, 'token_seconds': 1000}}
ROOMS = {'town': {'seats': 50}}
