"""The parts of `watch`: opening a source, reading an event, and waking a model for it."""
