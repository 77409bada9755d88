"""What a session did and saw, stored as it goes."""
