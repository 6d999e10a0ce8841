"""The `firth` command: argument parsing, progress and tables."""
