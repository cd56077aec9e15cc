"""What goes into the HTML report."""
