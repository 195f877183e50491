"""`architect run examples/pasture --ticks 600` runs the model, and plots its populations at the end."""

MOD_NAME = 'pasture'
MOD_VERSION = '1.0.0'
MOD_MODULES = ['model', 'census']
SEED = 1

SIZE = 60
"""The pasture is so many cells each way, and wraps round."""
