"""A user's file to a table of text with row numbers, and tables back to files."""
