"""Published tables, cohort recipes and synonym lists."""

from pathlib import Path

DATA = Path(__file__).parent
