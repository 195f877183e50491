"""This file makes the project a package, so its modules import each other as `from .components import Ball`."""
