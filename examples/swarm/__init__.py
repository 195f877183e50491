"""100,000 packed entities that circle a moving lure: `architect run examples/swarm --ticks 600`."""
