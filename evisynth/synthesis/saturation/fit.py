"""The saturation formula beside observations, and fitted to them."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evisynth.errors import NothingToShow, counted
from evisynth.synthesis.fields import with_fields
from evisynth.synthesis.left_out import account, leave_out
from evisynth.synthesis.saturation.formula import CLOSE, COMPLEXITY, PARAMETERS, SMALLEST_N, formula

FEWEST_STUDIES = 8
_RESAMPLES = 1000
_RATES = np.geomspace(0.01, 3, 60)


def usable_cases(observations: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The observations that the formula speaks of, with their `complexity`; and the others."""
    rows = with_fields(observations)
    rows = rows.assign(complexity=rows["model_family"].map(COMPLEXITY))
    reasons = {
        "the formula is for AUROC only": rows["metric"] != "auroc",
        "no n": rows["n"].isna(),
        f"n is under {SMALLEST_N}": rows["n"].astype(float) < SMALLEST_N,
        "the formula has no score for this model family": rows["complexity"].isna(),
    }
    cases, left_out = leave_out(rows, reasons)
    return cases.astype({"n": "int64", "complexity": "int64"}), left_out


def compare(cases: pd.DataFrame) -> pd.DataFrame:
    """The published formula beside each case's `reported` AUROC. The error is predicted minus reported."""
    predicted = formula(cases["n"], cases["complexity"], **PARAMETERS)
    error = predicted - cases["reported"]
    return cases.assign(predicted=predicted, error=error, close=error.abs() <= CLOSE)


@dataclass(frozen=True)
class SaturationFit:
    """The formula fitted to observations. Errors are root mean squares over studies that the fit did not see."""

    parameters: pd.DataFrame
    error: float
    constant_error: float
    published_error: float
    gain_limits: tuple[float, float]
    """The 95% interval of the mean squared error that the fit saves over a constant."""
    observations: int
    studies: int
    left_out: pd.DataFrame
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        errors = {
            "rmse_fitted": self.error,
            "rmse_constant": self.constant_error,
            "rmse_published": self.published_error,
        }
        rows = pd.DataFrame({"quantity": list(errors), "estimate": list(errors.values())})
        table = pd.concat([self.parameters, rows], ignore_index=True)
        return table.assign(observations=self.observations, studies=self.studies)

    @property
    def sentence(self) -> str:
        if self.gain_limits[0] > 0:
            verdict = "better than"
        else:
            verdict = "not clearly better than" if self.error < self.constant_error else "no better than"
        return (
            f"Fitted to {counted(self.observations, 'result')} in {self.studies:,} studies, the formula predicts a "
            f"left-out study {verdict} a constant does (error {self.error:.4f} against {self.constant_error:.4f})."
        )

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *account(self.left_out)]


def fit_formula(observations: pd.DataFrame, *, seed: int = 0) -> SaturationFit:
    """Least squares in which each study counts once, with intervals from resampling studies."""
    cases, left_out = usable_cases(observations)
    study, names = pd.factorize(cases["study_key"], sort=True)
    if len(names) < FEWEST_STUDIES or cases["n"].nunique() < 3:
        found = f"{counted(len(names), 'study', 'studies')} and {counted(cases['n'].nunique(), 'sample size')}"
        cause = (
            f"Fitting the formula takes {FEWEST_STUDIES} studies and 3 sample sizes; the usable results have {found}."
        )
        raise NothingToShow("\n".join([cause, *account(left_out)]))
    n, complexity, auroc = (cases[name].to_numpy(dtype=float) for name in ("n", "complexity", "value"))

    def study_means(values: np.ndarray) -> np.ndarray:
        return np.bincount(study, values) / np.bincount(study)

    def moments(k: float) -> np.ndarray:
        """Each study's mean cross-products, from which any set of studies is fitted without its rows."""
        columns = [np.ones_like(n), 1 - (n / SMALLEST_N) ** -k, complexity, auroc]
        return np.column_stack([study_means(first * second) for first in columns for second in columns])

    rates = _RATES
    for _ in range(4):  # each round searches between the neighbours of the last round's best rate
        estimate = _best((k, moments(k).sum(axis=0, keepdims=True)) for k in rates)
        step, rate = rates[1] / rates[0], estimate["k"][0]
        rates = np.geomspace(max(rate / step, _RATES[0]), min(rate * step, _RATES[-1]), 11)

    random = np.random.default_rng(seed)
    draws = np.empty((_RESAMPLES, len(names)), dtype=np.uint8)
    for draw in draws:
        draw[:] = np.bincount(random.integers(len(names), size=len(names)), minlength=len(names))
    resampled = _best((k, _resampled(draws, moments(k))) for k in [*_RATES, rate])
    unseen = _best((k, (each := moments(k)).sum(axis=0) - each) for k in _RATES)

    means = study_means(auroc)
    predictions = (
        formula(n, complexity, **{name: values[study] for name, values in unseen.items()}),
        ((means.sum() - means) / (len(means) - 1))[study],
        formula(n, complexity, **PARAMETERS),
    )
    fitted, constant, published = (study_means((each - auroc) ** 2) for each in predictions)
    gain_low, gain_high = np.quantile(_resampled(draws, constant - fitted) / len(names), [0.025, 0.975])

    limits = {name: np.quantile(values, [0.025, 0.975]) for name, values in resampled.items()}
    limits |= {name: limits[name].clip(0, 1) for name in ("a_min", "a_max")}
    parameters = pd.DataFrame(
        [(name, estimate[name][0], *limits[name], value) for name, value in PARAMETERS.items()],
        columns=["quantity", "estimate", "ci_low", "ci_high", "published"],
    )
    notes = []
    if np.ptp(complexity) == 0:
        parameters.loc[parameters["quantity"] == "beta", ["estimate", "ci_low", "ci_high"]] = np.nan
        notes.append(
            "All the results are of one model family, so beta cannot be estimated; a_min and a_max include it."
        )
    if estimate["a_max"][0] < estimate["a_min"][0]:
        notes.append("In these results AUROC falls as n grows, so a_max lies below a_min.")
    if limits["k"][1] / limits["k"][0] > 10:
        notes.append("The results hardly determine the rate k, so do not read a_max as a plateau.")
    error, constant_error, published_error = (float(np.sqrt(each.mean())) for each in (fitted, constant, published))
    return SaturationFit(
        parameters,
        error,
        constant_error,
        published_error,
        (gain_low, gain_high),
        len(cases),
        len(names),
        left_out,
        notes,
    )


def _resampled(draws: np.ndarray, per_study: np.ndarray) -> np.ndarray:
    # In blocks, since the product turns its counts into floats.
    return np.concatenate([block @ per_study for block in np.array_split(draws, 1 + draws.size // 1_000_000)])


def _best(candidates: Iterable[tuple[float, np.ndarray]]) -> dict[str, np.ndarray]:
    """The best parameters for each set of studies. At a given rate k the formula is linear in the other three."""
    best, least = np.zeros((4, 1)), np.array([np.inf])
    for k, sums in candidates:
        sums = sums.reshape(-1, 4, 4) / sums[:, :1, None]
        # The ridge sets a slope to zero where the studies cannot tell it from the intercept.
        products, targets = sums[:, :3, :3] + np.diag([0, 1e-12, 1e-9]), sums[:, :3, 3]
        solution = np.linalg.solve(products, targets[:, :, None])[:, :, 0]
        a_min, rise, beta = solution.T
        ends = np.array([a_min, a_min + rise])
        # A rate that puts either end off the AUROC scale loses to every rate that does not.
        off_scale = np.abs(ends - ends.clip(0, 1)).sum(axis=0)
        loss = sums[:, 3, 3] - (solution * targets).sum(axis=1) + np.where(off_scale > 0, 1 + off_scale, 0)
        best = np.where(loss < least, [*ends, np.full_like(beta, k), beta], best)
        least = np.minimum(loss, least)
    return dict(zip(PARAMETERS, best, strict=True))
