"""Simulated cohorts whose truth is known, and the controlled experiments on them."""
