"""The literature: functions from data frames to data frames."""
