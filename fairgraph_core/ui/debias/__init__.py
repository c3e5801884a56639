"""The parts of the Debias page."""
