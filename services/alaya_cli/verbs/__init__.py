"""The verbs that are more than one operation."""
