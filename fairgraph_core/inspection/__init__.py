"""Why a trained model has a gap, and who bears it."""
