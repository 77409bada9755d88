"""The languages of chat models, one file a family."""
