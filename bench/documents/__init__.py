"""PDF conversion: its quality, its cost, and how that grows."""
