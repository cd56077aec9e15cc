"""The noise audit: how a flexible model's advantage decays as noise is added to the features."""
