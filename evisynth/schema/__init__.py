"""Tables, views and vocabularies."""
