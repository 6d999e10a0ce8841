"""Each command is a function that declares its arguments and returns what to run with them."""
