"""What the gateway and the labelling page share: a port, a guard, and errors as JSON."""
