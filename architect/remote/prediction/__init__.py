"""Inputs, prediction and lag compensation.

A client's `Predictor` sends the values of its input components once in each tick, with a rising number, and runs the
`@Predicted` passes on them at once. The server's `Driver` runs the same passes once for each input, and acknowledges
the last number with each state. If that state is not what the client had after that input, the client starts again
from it, and repeats the inputs that came later. `query/predicted.py` narrows the passes to the right entities.
"""
