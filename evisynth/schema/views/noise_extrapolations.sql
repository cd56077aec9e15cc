-- Scores extrapolated to cleaner measurement than the cohort has, for audits with --reliability. None of them was measured.
select
    audit, -- The noise audit's name
    reliability, -- A reliability above that of the features
    linear_score, -- Extrapolated score of ridge regression
    flexible_score, -- Extrapolated score of kernel ridge; NULL without a decay ratio
    gap, -- flexible_score - linear_score
    capped -- Whether a score was cut at 1, which suggests that the features are more reliable than was given
from noise_audit_extrapolation
order by audit, reliability
