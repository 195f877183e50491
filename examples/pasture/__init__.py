"""Wolves, sheep and grass: an agent model with births and deaths."""
