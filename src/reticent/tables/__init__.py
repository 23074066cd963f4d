"""Files as users save them, read into columns and written back."""
