"""Nearest-neighbour search: exhaustive, or through a compressed index that publishing tuned."""
