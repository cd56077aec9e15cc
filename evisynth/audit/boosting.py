"""Gradient-boosted trees on columns that are binned once for all folds."""

import sys
from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np

from evisynth.audit.design import Layout, gather, in_batches
from evisynth.audit.encoding import BINS, Column
from evisynth.audit.logistic import prior_log_odds

_COMMON = {"objective": "binary", "num_threads": 1, "deterministic": True, "force_col_wise": True, "verbose": -1}
_BINNING = {"max_bin": 255, "min_data_in_bin": 1, "feature_pre_filter": False, "bin_construct_sample_cnt": 20_000}
_IDLE_ROUNDS, _FEWEST_SHOWN = 3, 6
_STRIDE, _MOST_ROUNDS, _CLEAR_GAIN = 10, 300, 14.0
_SLIGHT_GAIN = 0.0015  # for each row; in a huge cohort, gains far above noise can be too small to matter

# The published settings, and the defaults of scikit-learn's histogram boosting where the paper gives none.
PUBLISHED = {"learning_rate": 0.05, "num_leaves": 15, "min_data_in_leaf": 50, "lambda_l2": 1.0}
PUBLISHED_ROUNDS, PUBLISHED_PATIENCE, PUBLISHED_HELD_OUT = 300, 10, 0.1


def load_without_scikit_learn() -> None:
    """Import LightGBM as if scikit-learn, which is optional to it and most of its import time, were not installed.

    LightGBM's scikit-learn classes are then unusable in this process, so only the command line calls this.
    """
    if "sklearn" not in sys.modules and "lightgbm" not in sys.modules:
        sys.modules["sklearn"] = None  # type: ignore[assignment]
        try:
            import lightgbm  # noqa: F401
        finally:
            del sys.modules["sklearn"]


class Trees:
    """Fits trees to any of the working rows, for any outcome."""

    def __init__(self, columns: Sequence[Column], working: np.ndarray) -> None:
        self._columns, self._working = list(columns), working
        self._binned: Any = None
        self._binning = Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        # LightGBM's data cannot be sent to another process, which bins the same codes in the same way.
        return Trees, (self._columns, self._working)

    def matrix(self, rows: np.ndarray | slice) -> np.ndarray:
        codes = np.array([column.codes[rows] for column in self._columns])
        matrix = codes.T.astype(np.float32, order="C")
        for index, column in enumerate(self._columns):
            if not column.is_category and codes[index].max() == BINS:
                matrix[codes[index] == BINS, index] = np.nan
        return matrix

    def predict(self, booster: Any, runs: Sequence[slice]) -> np.ndarray:
        matrices = (self.matrix(run) for batch in in_batches(runs) for run in batch)
        return np.concatenate([booster.predict(matrix, raw_score=True, num_threads=1) for matrix in matrices])

    def bin(self) -> None:
        """The first fit would do this, while the others waited."""
        import lightgbm

        with self._binning:
            if self._binned is None and self._columns:
                categories = [index for index, column in enumerate(self._columns) if column.is_category]
                data = lightgbm.Dataset(
                    self.matrix(self._working), categorical_feature=categories, params=_COMMON | _BINNING
                )
                self._binned = data.construct()

    def _subset(self, rows: np.ndarray, outcome: np.ndarray, weights: np.ndarray | None = None) -> Any:
        self.bin()
        subset = self._binned.subset([])
        # Set directly, since `subset` would sort the rows one by one in Python.
        subset.used_indices = (np.cumsum(self._working, dtype=np.int32) - 1)[rows]
        return subset.construct().set_label(outcome[rows]).set_weight(weights)

    def _booster(self, data: Any, settings: dict[str, Any]) -> Any:
        import lightgbm

        return lightgbm.Booster(_COMMON | _BINNING | settings, data)

    def cautious(
        self, layout: Layout, folds: Sequence[int], scored: Sequence[slice], *, worth: float, seed: int
    ) -> np.ndarray:
        """Equal-prior log-odds from trees that split only on evidence, so that they grow with the signal."""
        rows = gather(np.arange(len(layout.folds)), layout.parts(folds))
        outcome = layout.sample.outcome[rows]
        if outcome.min() == outcome.max() or not self._columns:
            return np.zeros(sum(run.stop - run.start for run in scored))
        settings = cautious_settings(int(layout.sample.counts.min()), len(self._columns), worth)
        rounds = settings.pop("rounds")
        booster = self._booster(self._subset(rows, layout.sample.outcome), settings | {"seed": seed})
        _grow(booster, rounds, worth, len(rows))
        return self.predict(booster, scored) - prior_log_odds(outcome)

    def published(self, layout: Layout, folds: Sequence[int], scored: Sequence[slice], *, seed: int) -> np.ndarray:
        """Log-odds from the paper's learner: balanced class weights, and early stopping on a tenth of the rows."""
        rows = gather(np.arange(len(layout.folds)), layout.parts(folds))
        sample = layout.sample.take(rows)
        if sample.counts.min() == 0 or not self._columns:
            return np.zeros(sum(run.stop - run.start for run in scored))
        by_class = np.lexsort((np.random.default_rng([seed, 4]).random(len(rows)), sample.outcome))
        held_out = np.zeros(len(rows), dtype=bool)
        held_out[by_class[:: round(1 / PUBLISHED_HELD_OUT)]] = True
        weights = sample.weights * len(rows)
        training, validation = (
            self._subset(rows[part], layout.sample.outcome, weights[part]) for part in (~held_out, held_out)
        )
        booster = self._booster(training, PUBLISHED | {"seed": seed}).add_valid(validation, "held out")
        losses = []
        for _ in range(PUBLISHED_ROUNDS):
            booster.update()
            losses.append(booster.eval_valid()[0][2])
            if len(losses) - 1 - np.argmin(losses) >= PUBLISHED_PATIENCE:
                break
        return self.predict(booster, scored)


def _grow(booster: Any, rounds: int, worth: float, rows: int) -> None:
    """Stop once no split has evidence, and go on past `rounds` for as long as splits gain far more than noise would."""
    idle, before = 0, np.zeros(2)
    for done in range(1, _MOST_ROUNDS + 1):
        idle = idle + 1 if booster.update() else 0
        if idle == _IDLE_ROUNDS:
            return
        if done % _STRIDE == 0 and done >= rounds - _STRIDE:
            totals = np.array([booster.feature_importance(kind).sum() for kind in ("gain", "split")])
            (gain, splits), before = totals - before, totals
            if done >= rounds and (worth * gain <= _CLEAR_GAIN * splits or gain < _SLIGHT_GAIN * rows):
                return


def cautious_settings(rarer: int, columns: int, worth: float = 1.0) -> dict[str, Any]:
    """By the whole cohort's rarer class, so that inner and outer fits are alike. A split's gain is a chi-squared."""
    few = rarer < 5000
    return {
        "rounds": 50 if few else 40,
        "learning_rate": 0.2,
        "num_leaves": int(np.clip(np.sqrt(rarer) / 4, 6, 15)),
        "min_data_in_leaf": 10,
        "min_gain_to_split": (2.5 if few else max(6, rarer / 15_000)) / worth,
        "lambda_l2": 5.0,
        # A tree that is shown too few columns can find no interaction.
        "feature_fraction": min(1.0, max(0.8 if few else 0.5, _FEWEST_SHOWN / max(columns, 1))),
        "cat_smooth": 50,
        "cat_l2": 50,
        "min_data_per_group": 30,
    }
