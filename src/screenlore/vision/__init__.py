"""What can be told from pixels alone: text, widgets, icons and mattes."""
