"""Jobs: their storage, the links that wait, and the engine that keeps them running."""
