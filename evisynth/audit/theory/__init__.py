"""The closed-form results of both papers."""
