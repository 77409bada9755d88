"""From scores to a decision: statistics, the rule, and its record."""
