"""Components, and the world that holds them.

Start with `world.py`: `World` is what users call. Under it, `CompIndex` (`index.py`) stores the components and keeps
every query up to date, by means of the archetypes in `archetype.py`. `Lifecycle` takes over when a change involves
hooks or relations. `declare.py` has the `@Component` decorator.

`packed/` stores components in NumPy arrays, `space/` finds entities by position, and `neighbors/` finds those around
each entity. NumPy is imported only when a game uses a packed component, a bulk call or neighbours.
"""
