"""A scorer gives one reply its score, and a metric sums up many scores."""
