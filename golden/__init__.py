"""Reads a fixed set of pages and checks their content: see docs/verifying.md."""

from pathlib import Path

FOLDER = Path(__file__).parent
