"""The bundled plugins. `PLUGINS = ['$vendor.NAME']` enables `architect.plugins.NAME`."""
