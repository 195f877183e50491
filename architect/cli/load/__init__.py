"""The parts of `architect loadtest`. `trial` puts the others together."""
