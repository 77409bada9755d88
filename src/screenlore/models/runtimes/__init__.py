"""What carries messages to a chat model: an HTTP server, Transformers or MLX."""
