"""A word's input vector as the mean of its own row and its n-grams' (Bojanowski et al., 2017)."""
