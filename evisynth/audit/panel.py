"""Other learners on the audit's folds: the panel, the user's classifier and the user's scores."""

import warnings
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from evisynth.audit.boosting import Trees
from evisynth.audit.design import Design, Layout, gather, lay_out
from evisynth.audit.encoding import Column, encode
from evisynth.audit.estimate import Scored
from evisynth.audit.folds import FOLDS
from evisynth.audit.logistic import prior_log_odds
from evisynth.audit.metrics import balanced_accuracy, confidence, cross_fitted_decisions
from evisynth.audit.nesting import all_but
from evisynth.audit.regression import fit_plain_alone
from evisynth.audit.tasks import Workers
from evisynth.errors import SynthError

PANEL = ("logistic_regression", "random_forest", "gradient_boosting", "mlp")
_TREES, _ROWS_A_TREE = 100, 12_000
_STEPS, _WEIGHT_PRECISION = 500, 20.0


@dataclass(frozen=True, eq=False)
class Learner:
    scored: Scored
    frontier: float | None = None  # the plug-in estimate from its own probabilities
    default_threshold_ba: float | None = None

    def row(self) -> dict[str, float | None]:
        scored = self.scored
        return {
            "frontier": self.frontier,
            "achieved_ba": scored.achieved_ba,
            "default_threshold_ba": self.default_threshold_ba,
            "auroc": scored.auroc,
        }


def from_posterior(scored: Scored) -> Learner:
    """A learner whose scores are equal-prior log-odds. By default it would cut its risk, at the real prior, at 0.5."""
    sample = scored.sample
    default = balanced_accuracy(scored.scores + prior_log_odds(sample.outcome) > 0, sample.outcome)
    return Learner(scored, sample.mean(confidence(scored.scores)), default)


def from_scores(layout: Layout, scores: np.ndarray) -> Learner:
    """The user's own scores, on any scale. Nothing says at what prior they were made, so they give no frontier."""
    are_risks = scores.min() >= 0 and scores.max() <= 1
    default = balanced_accuracy(scores > 0.5, layout.sample.outcome) if are_risks else None
    return Learner(_thresholded(layout, scores), None, default)


def fit_panel(
    names: Sequence[str], columns: Sequence[Column], layout: Layout, workers: Workers, seed: int
) -> dict[str, Learner]:
    # A learner's gap must not include rows that were withheld from it.
    layout = replace(layout, working=np.ones_like(layout.working))
    design, trees = Design(columns), Trees(columns, layout.working)
    training_rows = len(layout.rows) * (FOLDS - 1) // FOLDS
    tasks = []
    for name in names:
        if name == "gradient_boosting":
            tasks += [
                partial(Trees.published, trees, layout, all_but(fold), [layout.whole(fold)], seed=seed)
                for fold in range(FOLDS)
            ]
        elif name == "logistic_regression":
            tasks += [
                partial(fit_plain_alone, design, layout, all_but(fold), [layout.whole(fold)]) for fold in range(FOLDS)
            ]
        else:
            model = (_forest if name == "random_forest" else _network)(training_rows, seed)
            tasks += [partial(_fit_member, model, design, layout, fold) for fold in range(FOLDS)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Stochastic Optimizer")  # the cap on epochs is deliberate
        done = iter(workers.run(tasks))
    return {
        name: from_posterior(_thresholded(layout, np.concatenate([next(done) for _ in range(FOLDS)]))) for name in names
    }


def fit_classifier(
    model: Any, features: pd.DataFrame, columns: Sequence[Column], layout: Layout, workers: Workers, seed: int
) -> Learner:
    """Any scikit-learn classifier, on all the training rows of each fold.

    It gets the columns as they were read. Most classifiers refuse categories or missing values, and then get the
    encoding that logistic regression gets.
    """
    from sklearn.base import clone

    def out_of_fold(table: pd.DataFrame) -> Learner:
        scores = workers.run([partial(_fit_users, seeded, table, layout, fold) for fold in range(FOLDS)])
        return from_scores(layout, np.concatenate(scores))

    try:
        seeded = clone(model)
        unseeded = [key for key, value in seeded.get_params().items() if key.endswith("random_state") and value is None]
        seeded.set_params(**dict.fromkeys(unseeded, seed))
        try:
            return out_of_fold(features.iloc[layout.rows])
        except (ValueError, TypeError):
            if features.select_dtypes("number").dropna().shape == features.shape:
                raise
        return out_of_fold(pd.DataFrame(Design(columns).inputs([slice(0, len(features))])[1:].T))
    except (ValueError, TypeError) as error:
        # The cause is chained, not quoted: scikit-learn's messages can hold cells.
        raise SynthError(f"{type(model).__name__} could not be fitted to the cohort's columns.") from error


def score_panel(
    features: pd.DataFrame,
    outcome: np.ndarray,
    groups: np.ndarray | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
) -> pd.DataFrame:
    """The four learners without an audit: one row each."""
    layout = lay_out(outcome, groups, seed=seed)
    return learner_table(fit_panel(PANEL, list(encode(features, layout.rows).values()), layout, Workers(jobs), seed))


def learner_table(learners: Mapping[str, Learner]) -> pd.DataFrame:
    table = pd.DataFrame([learner.row() for learner in learners.values()], dtype=float)
    table.insert(0, "learner", list(learners))
    return table


def _thresholded(layout: Layout, scores: np.ndarray) -> Scored:
    return Scored(layout.sample, scores, cross_fitted_decisions(scores, layout.sample.outcome, layout.folds))


def _fit_member(model: Any, design: Design, layout: Layout, fold: int) -> np.ndarray:
    training = layout.parts(all_but(fold))
    outcome = gather(layout.sample.outcome, training)
    fitted = deepcopy(model).fit(np.ascontiguousarray(design.inputs(training).T), outcome)
    risks = np.clip(fitted.predict_proba(design.inputs([layout.whole(fold)]).T)[:, 1].astype(float), 1e-4, 1 - 1e-4)
    return np.log(risks / (1 - risks)) - prior_log_odds(outcome)


def _forest(rows: int, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    leaf, share = int(np.clip(rows // 800, 3, 10)), _ROWS_A_TREE / rows
    return RandomForestClassifier(
        _TREES, min_samples_leaf=leaf, max_samples=share if share < 1 else None, random_state=seed
    )


def _network(rows: int, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    # scikit-learn stops early by plain accuracy, which a rare outcome never moves, so weight decay restrains it.
    batch = int(np.clip(rows // 25, 8, 512))
    epochs = int(np.clip(_STEPS * batch // rows, 6, 30))
    decay = _WEIGHT_PRECISION * batch / rows
    return MLPClassifier(
        (64, 32), alpha=decay, batch_size=batch, learning_rate_init=0.005, max_iter=epochs, random_state=seed
    )


def _fit_users(model: Any, table: pd.DataFrame, layout: Layout, fold: int) -> np.ndarray:
    training = layout.folds != fold
    fitted, scored = deepcopy(model).fit(table[training], layout.sample.outcome[training]), table[~training]
    scores = (
        fitted.predict_proba(scored)[:, 1] if hasattr(fitted, "predict_proba") else fitted.decision_function(scored)
    )
    return np.asarray(scores, dtype=float)
