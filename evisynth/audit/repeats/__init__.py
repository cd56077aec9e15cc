"""The repeats audit: what more readings of a measure would buy."""
