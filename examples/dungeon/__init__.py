"""A small RPG made of the bundled plugins: kill slimes, buy a better sword, and slay the dragon."""
