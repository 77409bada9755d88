"""Finding a target, and waiting until it can be acted on."""
