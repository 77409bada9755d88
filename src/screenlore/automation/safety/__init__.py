"""What stands between an action that a model chose and the screen. A guard, and not a sandbox."""
