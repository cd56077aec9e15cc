"""A cohort: functions from data frames to frontiers and their diagnostics."""
