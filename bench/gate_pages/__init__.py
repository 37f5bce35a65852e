"""Pages that real programs make, for the gate to judge."""
