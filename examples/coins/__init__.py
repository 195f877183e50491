"""A small networked game: players race for coins, and the server decides who gets each."""
