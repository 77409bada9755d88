"""What our servers share: a port, a guard, errors as JSON, and a token for pages."""
