"""A repeats audit in words."""

import pandas as pd

from evisynth.errors import counted

_BREAKS = {
    "drift": "drift",
    "unequal_variance": "unequal variance",
    "unequal_class_variance": "unequal variance between the classes",
    "correlated_errors": "correlated errors",
    "outliers": "outliers",
}


def in_words(measures: pd.DataFrame, curve: pd.DataFrame, checks: pd.DataFrame) -> str:
    """The measure that one more reading would help most, and every reason to doubt the law. `measures` is ranked."""
    best = measures.iloc[0]
    limit = "" if pd.isna(best["limit_frontier"]) else f", toward a limit of {best['limit_frontier']:.4f}"
    now = curve.set_index(["measure", "readings"])["predicted_frontier"][best["measure"], best["available"]]
    sentences = [
        f"By the law, one more reading of {best['measure']} (reliability {best['reliability']:.2f}) would buy "
        f"{'the most: ' if len(measures) > 1 else ''}{best['gain']:.4f} of balanced accuracy (95% interval "
        f"{best['gain_low']:.4f} to {best['gain_high']:.4f}), from {now:.4f} with its "
        f"{counted(best['available'], 'reading')} alone{limit}."
    ]
    if measures["gain_with_others"].notna().any():
        best = measures.nlargest(1, "gain_with_others").iloc[0]
        gain = f"{best['gain_with_others']:.4f}" if best["gain_with_others"] >= 5e-5 else "less than 0.0001"
        subject = f"the most is from {best['measure']}:" if len(measures) > 1 else "it would buy"
        sentences.append(f"On top of the other columns {subject} {gain}.")
    for measure in measures["measure"]:
        failed = checks[(checks["measure"] == measure) & ~checks["passed"]]
        if len(failed):
            sentences.append(f"The readings of {measure} break the model: {', '.join(failed['test'].map(_BREAKS))}.")
        rows = curve[curve["measure"] == measure]
        law = rows["predicted_frontier"]
        if ((law < rows["observed_low"]) | (law > rows["observed_high"])).any():
            sentences.append(f"For {measure}, the law lies outside the interval of the cross-fitted frontier.")
    return " ".join(sentences)
