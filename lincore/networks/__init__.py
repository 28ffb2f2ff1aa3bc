"""Smooth models as short lists of NumPy layers, which gives them inner activations and exact gradients."""
