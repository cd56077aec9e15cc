from .audit.noise.run import run_noise as run_noise
from .audit.repeats.run import run_repeats as run_repeats
from .audit.theory.attenuation import (
    attenuation as attenuation,
    excess_risk as excess_risk,
    reliability_after_noise as reliability_after_noise,
    sample_size_heuristic as sample_size_heuristic,
)
from .audit.theory.contamination import (
    contamination_ceiling as contamination_ceiling,
    contamination_risk_bound as contamination_risk_bound,
    identified_set as identified_set,
)
from .audit.theory.discrete import (
    added_modality as added_modality,
    bayes_risk as bayes_risk,
    discrete_frontier as discrete_frontier,
    dobrushin_bound as dobrushin_bound,
    dobrushin_coefficient as dobrushin_coefficient,
    equal_prior_posterior as equal_prior_posterior,
    total_variation as total_variation,
)
from .audit.theory.gaussian import (
    averaged_reliability as averaged_reliability,
    gaussian_bayes_risk as gaussian_bayes_risk,
    gaussian_frontier as gaussian_frontier,
    gaussian_separation as gaussian_separation,
    joint_frontier as joint_frontier,
    latent_separation as latent_separation,
    mahalanobis_separation as mahalanobis_separation,
    repeated_frontier as repeated_frontier,
    repeats_needed as repeats_needed,
)
from .db.store import Store as Store
from .errors import SynthError as SynthError
from .synthesis.conversion import auroc_to_ba as auroc_to_ba, ba_to_auroc as ba_to_auroc
from .synthesis.meta.analysis import meta_analyse as meta_analyse
from .synthesis.meta.fit import fit_random_effects as fit_random_effects
from .synthesis.saturation.formula import predict_saturation as predict_saturation
from .workflows.audit import audit_cohort as audit_cohort, save_audit as save_audit
from .workflows.cohorts import load_cohort as load_cohort
from .workflows.fetch import fetch_cohort as fetch_cohort
from .workflows.figure import figure as figure
from .workflows.frontier import audit_frontier as audit_frontier
from .workflows.ingest import ingest as ingest
from .workflows.measurement import audit_noise as audit_noise, audit_repeats as audit_repeats
from .workflows.meta import meta as meta
from .workflows.prisma import prisma as prisma
from .workflows.published import ingest_published as ingest_published
from .workflows.query import export as export, sql as sql
from .workflows.remove import remove as remove
from .workflows.reporting.report import report as report
from .workflows.saturation import check_saturation as check_saturation, fit_saturation as fit_saturation
from .workflows.screening.decisions import assign_study as assign_study, decide as decide, decide_from as decide_from
from .workflows.screening.duplicates import deduplicate as deduplicate, rule_duplicates as rule_duplicates
from .workflows.screening.export import export_records as export_records
from .workflows.screening.searches import import_searches as import_searches
from .workflows.screening.status import screening_status as screening_status
from .workflows.simulate import simulate as simulate, simulate_cohort as simulate_cohort
from .workflows.studies import (
    list_studies as list_studies,
    merge_studies as merge_studies,
    split_studies as split_studies,
)
from .workflows.summary import summarise as summarise, summarise_bias as summarise_bias
from .workflows.template import write_template as write_template

__version__: str
