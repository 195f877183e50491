"""`@Query(..., compiled=True)`: a per-entity method, run as one native loop.

`translate` rewrites the method into a function of plain numbers, which takes a row's fields and returns those that it
sets. `kernel` has Numba compile that, inlined into a loop over the columns. `inputs` is everything else that the body
reads, which is fetched afresh for each pass, so that nothing is frozen into the machine code.
"""
