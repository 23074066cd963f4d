"""Users' arrays, checked once and turned into chunks that can be read again."""
