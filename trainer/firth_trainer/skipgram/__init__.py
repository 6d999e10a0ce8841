"""Skip-gram with negative sampling (Mikolov et al., 2013)."""
