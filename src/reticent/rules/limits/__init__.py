"""Limits on a rule, on the rows given or with a guarantee for new data."""
