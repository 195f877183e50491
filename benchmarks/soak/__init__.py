"""The dungeon's server under bots that join, drop and misbehave. docs/soak.md has the method."""
