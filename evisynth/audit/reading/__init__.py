"""From a user's table or a recipe to a `Cohort`: column types, the outcome, and the guards."""
