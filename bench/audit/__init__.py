"""What our Markdown lacks, doubles or joins of the text that a browser shows."""
