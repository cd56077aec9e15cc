"""How often the intervals of `synth meta` and `synth saturation fit` cover the truth, in simulated reviews.

python -m benchmarks.meta_coverage [REVIEWS]
"""

import sys
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtri

from evisynth.synthesis.meta.effects import effects_of
from evisynth.synthesis.meta.fit import fit_random_effects
from evisynth.synthesis.meta.regression import class_size_error
from evisynth.synthesis.saturation.fit import fit_formula
from evisynth.synthesis.saturation.formula import COMPLEXITY, PARAMETERS, formula

BETWEEN, WITHIN = 0.3, 0.15  # standard deviations on the logit or log scale, near EuroSCORE II's
EGGER_DESIGNS = ((15, 1), (40, 1), (15, 5), (40, 5))  # studies, and the most results of one
TRUTH = {"auroc": logit(0.78), "oe_ratio": 0.0}


def auroc_review(random: np.random.Generator, *, studies: int, most_rows: int, shared: float) -> pd.DataFrame:
    """AUROCs measured on simulated patients. The scores of one study's models correlate by `shared`."""
    rows = []
    for study in range(studies):
        n = int(np.exp(random.uniform(np.log(300), np.log(3000))))
        events = round(n * random.uniform(0.08, 0.3))
        centre, common = random.normal(TRUTH["auroc"], BETWEEN), random.normal(size=n)
        for _ in range(random.integers(1, most_rows + 1)):
            scores = np.sqrt(shared) * common + np.sqrt(1 - shared) * random.normal(size=n)
            scores[:events] += np.sqrt(2) * ndtri(expit(random.normal(centre, WITHIN)))
            below = np.searchsorted(np.sort(scores[events:]), scores[:events])
            rows.append((study, "auroc", below.mean() / (n - events), n, events))
    return pd.DataFrame(rows, columns=["study", "metric", "value", "n", "events"])


def ratio_review(random: np.random.Generator, *, studies: int, most_rows: int) -> pd.DataFrame:
    """O:E ratios from binomial counts. One study's models are all judged against the same events."""
    n = np.exp(random.uniform(np.log(300), np.log(3000), studies)).astype(int)
    risk = random.uniform(0.08, 0.3, studies)
    events = random.binomial(n, risk)
    study = np.repeat(np.arange(studies), random.integers(1, most_rows + 1, studies))
    ratio = np.exp(random.normal(0, BETWEEN, studies)[study] + random.normal(0, WITHIN, len(study)))
    value = (events / (n * risk))[study] * ratio
    return pd.DataFrame({"study": study, "metric": "oe_ratio", "value": value, "n": n[study], "events": events[study]})


def simulated(review: Callable[..., pd.DataFrame], reviews: int, random: np.random.Generator) -> list[pd.DataFrame]:
    rows = pd.concat([review(random).assign(review=number) for number in range(reviews)], ignore_index=True)
    return [part for _, part in rows.join(effects_of(rows)[0], how="inner").groupby("review")]


def small_study_alarms(reviews: int, *, studies: int, most_rows: int) -> dict[str, float]:
    """Percentages of reviews in which each test rejects at 5%, although every result was published."""
    review, alarms = partial(auroc_review, studies=studies, most_rows=most_rows, shared=0.7), []
    for part in simulated(review, reviews, np.random.default_rng(0)):
        fit = partial(fit_random_effects, part["effect"], part["variance"], studies=part["study"])
        errors = (part["variance"] ** 0.5, class_size_error(part["n"], part["events"]))
        alarms.append([fit(moderators=each).p[1] < 0.05 for each in errors])
    return dict(zip(("Egger", "sample size"), 100 * np.mean(alarms, axis=0), strict=True))


def coverage(
    review: Callable[..., pd.DataFrame], reviews: int, *, independent: bool = False, interval: str = "t"
) -> dict:
    """Percentages of reviews in which each interval covers, or the test of two equal subgroups rejects."""
    random, hits = np.random.default_rng(0), []
    for part in simulated(review, reviews, random):
        truth = TRUTH[part["metric"].iloc[0]]
        studies = None if independent else part["study"]
        fit = partial(fit_random_effects, part["effect"], part["variance"], studies=studies, interval=interval)
        pooled = fit()
        (low, high), (new_low, new_high) = pooled.limits, pooled.prediction_limits
        new = random.normal(truth, np.hypot(BETWEEN, WITHIN))
        differ = fit(moderators=part["study"] % 2).moderator_test()[1] < 0.05
        hits.append((low[0] <= truth <= high[0], new_low <= new <= new_high, differ))
    return dict(zip(("interval", "prediction", "subgroup alarm"), 100 * np.mean(hits, axis=0), strict=True))


def saturation_coverage(reviews: int, studies: int = 60) -> pd.Series:
    """Percentages of reviews, drawn from the published formula, in which each parameter's interval covers."""
    random, hits = np.random.default_rng(0), []
    for number in range(reviews):
        study = np.repeat(np.arange(studies), 2)
        n = np.exp(random.uniform(np.log(500), np.log(1e6), studies)).astype(int)[study]
        family = pd.Series(random.choice(list(COMPLEXITY), len(study)))
        noise = random.normal(0, 0.03, studies)[study] + random.normal(0, 0.015, len(study))
        value = formula(n, family.map(COMPLEXITY), **PARAMETERS) + noise
        rows = pd.DataFrame({"study": study, "metric": "auroc", "value": value, "n": n, "model_family": family})
        fitted = fit_formula(rows, seed=number).parameters.set_index("quantity")
        hits.append(fitted["published"].between(fitted["ci_low"], fitted["ci_high"]))
    return 100 * pd.DataFrame(hits).mean()


def main(reviews: int) -> None:
    def nested(studies: int, shared: float = 0.7) -> Callable[..., pd.DataFrame]:
        return partial(auroc_review, studies=studies, most_rows=5, shared=shared)

    table = {
        "AUROC, 15 studies of one result": coverage(partial(auroc_review, studies=15, most_rows=1, shared=0), reviews),
        "AUROC, 15 studies, own patients for each result": coverage(nested(15, 0), reviews),
        **{f"AUROC, {count} studies, shared patients": coverage(nested(count), reviews) for count in (5, 15, 40)},
        "AUROC, 15 studies, shared patients, --interval robust": coverage(nested(15), reviews, interval="robust"),
        "AUROC, 15 studies, shared patients, --independent": coverage(nested(15), reviews, independent=True),
        "O:E, 15 studies of one result": coverage(partial(ratio_review, studies=15, most_rows=1), reviews),
        "O:E, 15 studies, shared patients": coverage(partial(ratio_review, studies=15, most_rows=5), reviews),
    }
    print(f"{reviews:,} simulated reviews a line, in percent\n{pd.DataFrame(table).T.round(1).to_string()}")
    alarms = {
        f"{studies} studies of up to {most}": small_study_alarms(reviews // 2, studies=studies, most_rows=most)
        for studies, most in EGGER_DESIGNS
    }
    print(f"\nFalse alarms of small-study effects, {reviews // 2:,} reviews a line\n{pd.DataFrame(alarms).T.round(1)}")
    print(
        f"\nSaturation fit, {reviews // 4} simulated reviews\n{saturation_coverage(reviews // 4).round(1).to_string()}"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2000)
