"""The bundled plugins. `PLUGINS = ['$vendor.NAME']` enables `architect.plugins.NAME`.

A plugin is off until it is listed, or until a listed plugin depends on it. Bundled plugins use only the public API of
the core, so you can copy one as the start of your own.
"""
