"""How often each word stands near each other: the table that the count methods start from."""
