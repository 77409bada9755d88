"""What each step does, and how it checks its effect."""
