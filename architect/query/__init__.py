"""`@Query`: from a line of text to a loop over the matching entities.

`terms` parses the query, `plan` checks it against the method, and `passes` makes the loop.
"""
