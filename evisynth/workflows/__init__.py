"""One function for each job of a user: load, compute, save."""
