"""Read a corpus once, and keep it on disk as word ids."""
