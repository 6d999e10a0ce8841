"""The HTTP service: it reads a store, and never writes to it."""
