"""The published saturation formula, and its fit to a review."""
