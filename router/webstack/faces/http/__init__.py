"""The HTTP server: one token check, and a dialect behind each prefix."""
