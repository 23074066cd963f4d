"""The counts to expect of new data, on which the search finds stable thresholds."""
