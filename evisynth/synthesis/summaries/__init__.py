"""Descriptive tables of reported performance."""
