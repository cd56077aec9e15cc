"""Random-effects meta-analysis of reported performance."""
