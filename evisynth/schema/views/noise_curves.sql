-- Both models' scores at each level of added noise. Standard errors are over the ten splits.
select
    audit, -- The noise audit's name
    noise, -- Variance of the noise added to each standardised feature
    1 / (1 + noise) as relative_reliability, -- The share of the features' reliability that is left
    linear_score, -- Ridge regression's variance explained
    linear_se, -- Its standard error
    flexible_score, -- Polynomial-kernel ridge's variance explained
    flexible_se, -- Its standard error
    gap, -- flexible_score - linear_score
    gap_se, -- Its standard error
    large_sample_gap, -- Estimate of the gap with rows to spare
    large_sample_gap_se, -- Its standard error
    cubic_splits -- Splits on which validation chose degree 3 over degree 2
from noise_audit_level
order by audit, noise
