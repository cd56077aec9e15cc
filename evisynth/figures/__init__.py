"""Data frames to Altair charts, and the HTML report."""
