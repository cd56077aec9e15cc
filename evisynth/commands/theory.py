from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from evisynth.commands._numbers import NUMBERS, TABLE
from evisynth.commands._options import format_option

if TYPE_CHECKING:
    from evisynth.commands._printing import Printer

_prevalence = click.option("--prevalence", default=0.5, show_default=True, help="The share of people who are cases.")
_reliability = click.option("--reliability", type=float, required=True, help="Of one reading, from 0 to 1.")
_readings = click.option(
    "--readings", type=NUMBERS, default="1,2,3,5,10", show_default=True, help="How many readings are averaged."
)
_separability = click.option(
    "--separability", type=float, help="Total variation between the classes before the channel. Default: 1."
)


def _print(show: Printer, rows: list[dict[str, Any]]) -> None:
    from evisynth.db.connection import Rows

    show(Rows(list(rows[0]), [tuple(row.values()) for row in rows]))


@click.group("theory")
def command() -> None:
    """The closed-form results of both papers."""


@command.command()
@click.option("--controls", type=NUMBERS, help="Discrete laws: the probability of each value among controls.")
@click.option("--cases", type=NUMBERS, help="The same among cases.")
@click.option("--separation", type=float, help="Gaussian laws: the difference of means, in the controls' SDs.")
@click.option("--sd-ratio", type=float, help="With --separation: the cases' SD over the controls'. Default: 1.")
@click.option("--difference", type=NUMBERS, help="Several Gaussian features: the difference of each one's means.")
@click.option("--covariance", type=TABLE, help="With --difference: their covariance within a class.")
@_prevalence
@format_option
def frontier(prevalence: float, show: Printer, **options: Any) -> None:
    """Total variation, frontier and Bayes risk of two class laws."""
    from evisynth.audit.theory import discrete, gaussian

    laws = {name: value for name, value in options.items() if value is not None}
    if set(laws) == {"difference", "covariance"}:
        laws = {"separation": gaussian.mahalanobis_separation(**laws)}
    if set(laws) == {"controls", "cases"}:
        even, risk = (discrete.bayes_risk(**laws, prevalence=share) for share in (0.5, prevalence))
    elif set(laws) - {"sd_ratio"} == {"separation"}:
        even, risk = (gaussian.gaussian_bayes_risk(**laws, prevalence=share) for share in (0.5, prevalence))
    else:
        raise click.UsageError("Give --controls and --cases, or --separation, or --difference and --covariance.")
    _print(
        show, [{"total_variation": 1 - 2 * even, "frontier": 1 - even, "prevalence": prevalence, "bayes_risk": risk}]
    )


@command.command()
@click.argument("risks", metavar="RISK...", type=float, nargs=-1, required=True)
@click.option("--prevalence", type=float, required=True, help="The share of cases where the risks were fitted.")
@format_option
def posterior(risks: tuple[float, ...], prevalence: float, show: Printer) -> None:
    """Predicted risks as they would be at equal priors."""
    from evisynth.audit.theory.discrete import equal_prior_posterior

    _print(show, [{"risk": risk, "equal_prior_posterior": equal_prior_posterior(risk, prevalence)} for risk in risks])


@command.command()
@click.option("--alpha", type=NUMBERS, required=True, help="The share of reports that are replaced.")
@_separability
@_prevalence
@format_option
def contamination(alpha: list[float], separability: float | None, prevalence: float, show: Printer) -> None:
    """The ceiling, and the least risk, under replacement contamination."""
    from evisynth.audit.theory.contamination import contamination_ceiling, contamination_risk_bound

    rows = [
        {
            "alpha": share,
            "ceiling": contamination_ceiling(share, 1 if separability is None else separability),
            "prevalence": prevalence,
            "risk_at_least": contamination_risk_bound(share, prevalence),
        }
        for share in alpha
    ]
    _print(show, rows)


@command.command("identified-set")
@click.option("--ceiling", type=float, required=True, help="A balanced-accuracy ceiling; not an AUROC.")
@format_option
def identified(ceiling: float, show: Printer) -> None:
    """The shares of contamination that fit a ceiling."""
    from evisynth.audit.theory.contamination import identified_set

    low, high = identified_set(ceiling)
    show.say(f"Any contamination from 0 to {high:.4g} fits this ceiling. The upper end is a limit, not an estimate.")
    _print(show, [{"ceiling": ceiling, "total_variation": 1 - high, "alpha_low": low, "alpha_high": high}])


@command.command()
@click.option("--kernel", type=TABLE, required=True, help="For each latent value, a row of report probabilities.")
@_separability
@click.option("--controls", type=NUMBERS, help="In place of --separability: the controls' latent law.")
@click.option("--cases", type=NUMBERS, help="The cases' latent law.")
@format_option
def dobrushin(
    kernel: list[list[float]], separability: float | None, controls: list[float], cases: list[float], show: Printer
) -> None:
    """A channel's Dobrushin coefficient, and the frontier that it cannot exceed."""
    from evisynth.audit.theory import discrete

    exact = {}
    if controls and cases and separability is None:
        separability = discrete.total_variation(controls, cases)
        exact["frontier"] = discrete.discrete_frontier(
            *(discrete.reported_law(law, kernel) for law in (controls, cases))
        )
    elif controls or cases:
        raise click.UsageError("Give both --controls and --cases, or --separability.")
    bound = discrete.dobrushin_bound(kernel, 1 if separability is None else separability)
    _print(show, [{"coefficient": discrete.dobrushin_coefficient(kernel), "frontier_at_most": bound, **exact}])


@command.command()
@_reliability
@click.option("--separation", type=float, help="Of the error-free score: the difference of means, in its SDs.")
@click.option("--frontier", "single", type=float, help="In place of --separation: the frontier of one reading.")
@_readings
@click.option("--target", type=float, help="Find the fewest readings that reach this frontier.")
@format_option
def repeats(
    reliability: float,
    separation: float | None,
    single: float | None,
    readings: list[int],
    target: float | None,
    show: Printer,
) -> None:
    """The frontier of repeated readings, or how many reach a target."""
    from evisynth.audit.theory import gaussian

    if single is not None and separation is None:
        separation = gaussian.latent_separation(single, reliability)
    elif single is not None or separation is None:
        raise click.UsageError("Give either --separation or --frontier.")
    limit = gaussian.gaussian_frontier(separation if reliability else 0)

    def row(count: int | None) -> dict[str, Any]:
        value = None if count is None else gaussian.repeated_frontier(separation, reliability, count)
        return {"readings": None if count is None else int(count), "frontier": value, "limit": limit}

    if target is None:
        return _print(show, [row(count) for count in readings])
    needed = gaussian.repeats_needed(separation, reliability, target)
    if needed is None:
        show.say(f"No number of readings reaches {target:g}: the error-free score stops at {limit:.4f}.")
    return _print(show, [{"target": target, "reachable": needed is not None, **row(needed)}])


@command.command()
@click.argument("frontiers", metavar="FRONTIER...", type=float, nargs=-1, required=True)
@format_option
def complementarity(frontiers: tuple[float, ...], show: Printer) -> None:
    """The joint frontier of independent Gaussian modalities."""
    from evisynth.audit.theory.gaussian import joint_frontier

    joint, best = joint_frontier(frontiers), max(frontiers)
    _print(show, [{"joint_frontier": joint, "best_single": best, "complementarity": joint - best}])


@command.command()
@click.option("--controls", type=TABLE, required=True, help="Controls' joint law: a row for each X, a column each Z.")
@click.option("--cases", type=TABLE, required=True, help="The same among cases.")
@_prevalence
@format_option
def modality(controls: list[list[float]], cases: list[list[float]], prevalence: float, show: Printer) -> None:
    """Whether an added modality Z changes any decision."""
    from dataclasses import asdict

    from evisynth.audit.theory.discrete import added_modality

    added = added_modality(controls, cases, prevalence)
    if added.changes_decision:
        show.say(f"Z changes the best decision for {added.flip_rate:.2%} of people at this prevalence.")
    else:
        show.say(f"Z changes no decision at this prevalence{', though it sharpens risks' * added.informative}.")
    _print(show, [asdict(added)])


@command.command("attenuation")
@_reliability
@click.option("--degree", type=NUMBERS, default="1,2,3", show_default=True, help="The degrees of the terms.")
@format_option
def attenuate(reliability: float, degree: list[int], show: Printer) -> None:
    """The share of a degree-k term's variance that survives noise."""
    from evisynth.audit.theory.attenuation import attenuation

    kept = [attenuation(reliability, power) for power in degree]
    _print(show, [{"degree": int(power), "kept": share} for power, share in zip(degree, kept, strict=True)])


@command.command("excess-risk")
@click.option("--variances", type=NUMBERS, required=True, help="Of the signal's parts of degree 1, 2, and so on.")
@click.option("--reliability", type=NUMBERS, required=True, help="Of the features, from 0 to 1.")
@format_option
def excess(variances: list[float], reliability: list[float], show: Printer) -> None:
    """What a linear and a flexible model can explain from noisy features."""
    from dataclasses import asdict

    from evisynth.audit.theory.attenuation import excess_risk

    _print(show, [{"reliability": value, **asdict(excess_risk(variances, value))} for value in reliability])


@command.command()
@_reliability
@_readings
@format_option
def averaging(reliability: float, readings: list[int], show: Printer) -> None:
    """The reliability of the mean of several replicates."""
    from evisynth.audit.theory.gaussian import averaged_reliability

    means = [averaged_reliability(reliability, count) for count in readings]
    _print(show, [{"readings": int(count), "reliability": mean} for count, mean in zip(readings, means, strict=True)])


@command.command("sample-size")
@click.option("--features", type=int, required=True, help="The number of features, D.")
@click.option("--reliability", type=NUMBERS, required=True, help="The reliabilities to compare with the first.")
@format_option
def sample_size(features: int, reliability: list[float], show: Printer) -> None:
    """A heuristic for how the rows needed grow with noise."""
    from evisynth.audit.theory.attenuation import sample_size_heuristic

    scales = [sample_size_heuristic(features, value) for value in reliability]
    show.say("A heuristic, not a theorem: rows needed grow as D sigma^4. It gives ratios, never a number of rows.")
    rows = [
        {"reliability": value, "heuristic_scale": scale, "heuristic_ratio": scale / scales[0]}
        for value, scale in zip(reliability, scales, strict=True)
    ]
    _print(show, rows)
