"""An arena shooter with prediction, lag compensation, matches and bots. conf.py says how to start it."""
