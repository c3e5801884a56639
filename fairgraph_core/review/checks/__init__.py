"""The questions that a reviewer can put to a result."""
