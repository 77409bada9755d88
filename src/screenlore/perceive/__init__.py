"""The one-call verbs."""
