"""Other learners on the audit's folds: the panel, the user's classifier and the user's scores."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
_TREES, _ROWS_A_TREE = 100, 20_000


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
    design, trees = Design(columns), Trees(columns, layout)
    tasks = [partial(_fit_member, name, design, trees, layout, fold, seed) for name in names for fold in range(FOLDS)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message="Stochastic Optimizer")  # the cap on epochs is deliberate
        done = iter(workers.run(tasks))
    return {
        name: from_posterior(_thresholded(layout, np.concatenate([next(done) for _ in range(FOLDS)]))) for name in names
    }


def fit_classifier(model: Any, features: pd.DataFrame, layout: Layout, workers: Workers, seed: int) -> Learner:
    """Any scikit-learn classifier, on all the training rows of each fold."""
    scores = workers.run([partial(_fit_clone, model, features, layout, fold, seed) for fold in range(FOLDS)])
    return from_scores(layout, np.concatenate(scores))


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


def _fit_member(name: str, design: Design, trees: Trees, layout: Layout, fold: int, seed: int) -> np.ndarray:
    training, scored = layout.parts(all_but(fold)), [layout.whole(fold)]
    outcome = gather(layout.sample.outcome, training)
    if name == "gradient_boosting":
        return trees.published(layout, all_but(fold), scored, seed=seed)
    if name == "logistic_regression":
        return fit_plain_alone(design, layout, all_but(fold), scored)
    model = _forest(len(outcome), seed) if name == "random_forest" else _network(outcome, seed)
    risks = model.fit(design.inputs(training).T, outcome).predict_proba(design.inputs(scored).T)[:, 1]
    risks = np.clip(risks.astype(float), 1e-4, 1 - 1e-4)
    return np.log(risks / (1 - risks)) - prior_log_odds(outcome)


def _forest(rows: int, seed: int) -> Any:
    from sklearn.ensemble import RandomForestClassifier

    leaf = int(np.clip(rows // 200, 3, 20))
    return RandomForestClassifier(_TREES, min_samples_leaf=leaf, max_samples=min(rows, _ROWS_A_TREE), random_state=seed)


def _network(outcome: np.ndarray, seed: int) -> Any:
    from sklearn.neural_network import MLPClassifier

    # scikit-learn stops early by plain accuracy, which a rare outcome never moves, so the steps are fixed instead.
    batch = int(np.clip(len(outcome) // 25, 16, 512))
    epochs = int(np.clip(600 * batch // len(outcome), 8, 30))
    decay = 300 * batch / len(outcome) / 10
    return MLPClassifier(
        (64, 32), alpha=decay, batch_size=batch, learning_rate_init=0.003, max_iter=epochs, random_state=seed
    )


def _fit_clone(model: Any, features: pd.DataFrame, layout: Layout, fold: int, seed: int) -> np.ndarray:
    from sklearn.base import clone

    training, scored = np.sort(layout.rows[layout.folds != fold]), layout.rows[layout.folds == fold]
    outcome = layout.sample.outcome[np.argsort(layout.rows)]
    try:
        model = clone(model)
        model.set_params(
            **{key: seed for key, value in model.get_params().items() if key.endswith("random_state") and value is None}
        )
        model.fit(features.iloc[training], outcome[training])
        rows = features.iloc[scored]
        scores = model.predict_proba(rows)[:, 1] if hasattr(model, "predict_proba") else model.decision_function(rows)
    except (ValueError, TypeError) as error:
        raise SynthError(f"{type(model).__name__} could not be fitted: {type(error).__name__}.") from error
    return np.asarray(scores, dtype=float)
