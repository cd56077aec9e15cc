"""An extraction sheet to observations, ratings and slips."""
