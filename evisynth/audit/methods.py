"""An audit's methods as a paragraph for a manuscript, from the settings that were stored with it."""

import json
from collections.abc import Mapping
from typing import Any

from evisynth.audit.verdict import in_words
from evisynth.errors import counted

_PAPER = "Chowdhury et al. (2026, arXiv:2609.01909)"


def methods_paragraph(audit: Mapping[str, Any]) -> str:
    """`audit` is a row of the view `audits`."""
    settings, versions = json.loads(audit["settings"]), json.loads(audit["versions"])
    libraries = ", ".join(f"{name} {version}" for name, version in versions.items() if name != "evisynth")
    sentences = [
        *_design(audit, settings),
        *(_calibrated if audit["method"] == "calibrated" else _plugin)(audit, settings),
        *_comparisons(audit, settings),
        *_diagnostics(settings),
        f"Analyses used evisynth {versions['evisynth']} ({libraries}) with seed {audit['seed']}.",
    ]
    return " ".join(sentences)


def _design(audit: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    grouped = audit["units"] < audit["n"]
    units = f" from {audit['units']:,} units ({audit['group_column']})" if grouped else ""
    predictors = counted(audit["features"], "predictor")
    return [
        f"We estimated the frontier, the highest balanced accuracy that any model of the {predictors} could reach for "
        f"{audit['outcome']}, in {audit['n']:,} rows{units} with {audit['events']:,} events "
        f"({audit['events'] / audit['n']:.1%}).",
        f"Predictions were cross-fitted in {settings['folds']} folds, stratified by outcome"
        + (", with each unit kept in one fold and standard errors clustered by unit." if grouped else "."),
    ]


def _calibrated(audit: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    thinned = (
        f"The learners were trained on all rows of the rarer outcome and a random part of the others "
        f"({settings['training_rows']:,} rows in all), and every row was scored."
    )
    return [
        "Ridge logistic regression, the same with screened curves and interactions, and gradient-boosted trees "
        "(LightGBM) were stacked by non-negative logistic regression on nested inner folds, and moved to equal priors.",
        *([thinned] if settings["training_rows"] < audit["n"] else []),
        f"The estimate applies the plug-in formula of {_PAPER} to this posterior, reconciles it with the balanced "
        "accuracy achieved, and adds an allowance for the finite training set.",
        "Its 95% interval is asymmetric, with constants set by simulation, and its upper end assumes that these "
        "learners can approximate the true risk.",
    ]


def _plugin(audit: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    trees = settings["boosting"]
    return [
        f"The estimate is the plug-in of {_PAPER}, from gradient-boosted trees (LightGBM) with balanced class weights, "
        f"a learning rate of {trees['learning_rate']}, {trees['num_leaves']} leaves of at least "
        f"{trees['min_data_in_leaf']} rows, an L2 penalty of {trees['lambda_l2']:g} and up to {trees['rounds']} rounds "
        "with early stopping.",
        "Its 95% interval holds the predictions fixed, and so leaves out the error of the learner.",
    ]


def _comparisons(audit: Mapping[str, Any], settings: Mapping[str, Any]) -> list[str]:
    if settings["classifier"]:
        model = f"{settings['classifier']}, fitted on the same folds"
    elif settings["predictions"]:
        model = f"the supplied predictions ({settings['predictions']})"
    else:
        model = in_words(audit["model"])
    optional = {
        "bootstrap": f"The estimate was also repeated in full on {settings['bootstrap']:,} bootstrap samples of the "
        "units, with all copies of a unit in one fold.",
        "panel": "Logistic regression, a random forest, gradient boosting and a multilayer perceptron were compared "
        "on the same folds.",
        "channels": f"The frontiers of the predictor sets ({', '.join(settings['channels'])}) were estimated on the "
        "same folds" + (", and compared by paired differences." if len(settings["channels"]) > 1 else "."),
    }
    return [
        f"The learner gap is the frontier less the balanced accuracy of {model}, at a threshold tuned on the other "
        "folds, with a paired interval.",
        *(sentence for setting, sentence in optional.items() if settings[setting]),
    ]


def _diagnostics(settings: Mapping[str, Any]) -> list[str]:
    *fractions, last = (f"{fraction:.0%}" for fraction in settings["fractions"])
    return [
        f"We repeated the estimate once with permuted outcomes, and refitted on {', '.join(fractions)} and {last} of "
        "the training rows.",
        f"Measurement was judged to be the limit only if the upper 95% limit of the gap was below "
        f"{settings['gap_margin']} and that of this curve's last rise below {settings['rise_margin']}.",
    ]
