"""Vector files: a module for each format, and the import and export that use them."""
