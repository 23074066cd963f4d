"""From rows to class counts that are exact where it matters."""
