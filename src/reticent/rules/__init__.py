"""From counts to a rule: counting, objectives, the search, the rule and its file."""
