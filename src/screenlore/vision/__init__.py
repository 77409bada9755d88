"""What can be told from pixels alone: text, controls and regions."""
