-- One noise audit a row. Scores are variance explained on test rows (Brier skill for a binary outcome), with no noise added.
select
    name, -- The audit's name, which is unique
    cohort, -- The cohort
    outcome, -- The outcome column
    n, -- Rows in the cohort
    linear_score, -- Ridge regression's score
    flexible_score, -- Polynomial-kernel ridge's score
    gap, -- flexible_score - linear_score
    gap_se, -- Its standard error over the splits
    large_sample_gap, -- Estimate of the gap with rows to spare; NULL where the polynomial has more terms than rows
    logistic_score, -- Logistic regression's score, for a binary outcome
    informative, -- Whether the task passes every test in noise_checks
    decay_ratio, -- How many times as fast as the linear score the gap decays; k for a degree-k interaction. NULL unless informative
    decay_ratio_low, -- Lower end of its 95% interval
    decay_ratio_high, -- Upper end of its 95% interval
    decay_corrected, -- Whether the ratio is of large-sample scores. If not, it is too high
    uncorrected_decay_ratio, -- The ratio of the test scores as measured
    decay_levels, -- How many noise levels the slopes are fitted over
    condition, -- What holds the flexible model back: reliability, sample_size, representation, none or cannot_tell
    sentence, -- The reading in words
    reliability, -- The features' reliability, as the user gave it
    training_rows, -- Training rows in a split, on average
    test_rows, -- Test rows in a split, on average; there are about as many validation rows
    units, -- Independent sampling units: groups, or rows
    features, -- Columns used to predict
    encoded_features, -- The numbers and indicators that they became
    positive, -- The outcome's value that is the event; NULL for a continuous outcome
    group_column, -- The column that names the sampling unit
    source, -- The file or recipe
    data_hash, -- Hash of the data
    seed, -- The seed of the splits and the noise
    settings, -- Every setting that shaped the numbers, as JSON
    versions, -- Library versions, as JSON
    notes, -- Remarks on how the cohort was read, one a line
    created_at -- When the audit ran, in UTC
from noise_audit
join noise_audit_level on audit = name and noise = 0
order by created_at, name
