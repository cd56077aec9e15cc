-- One row for each repeats audit, measure and number of readings. Frontiers are balanced accuracy; intervals are 95%.
select
    name, -- The audit's name, which is unique
    measure, -- The measure
    readings, -- How many readings are averaged
    reliability, -- Within-class reliability of one reading
    predicted_frontier, -- The law's frontier for the mean of that many readings, from Gaussian moments
    observed_frontier, -- Cross-fitted frontier of the mean of the first readings; NULL beyond those that the cohort has
    predicted_low, -- Lower end of the prediction's interval
    predicted_high, -- Upper end of the prediction's interval
    observed_low, -- Lower end of the cross-fitted interval
    observed_high, -- Upper end of the cross-fitted interval
    averaged_reliability, -- Reliability of the mean of that many readings
    predicted_with_others, -- Predicted frontier of that mean together with the other columns
    observed_with_others, -- The same cross-fitted, for one reading and for all
    repeat_audit_measure.n, -- Rows with every reading of the measure
    cohort, -- The cohort
    outcome, -- The outcome column
    sentence, -- The whole audit's reading in words
    positive, -- The outcome's value that is the event
    group_column, -- The column that names the sampling unit
    source, -- The file or recipe
    data_hash, -- Hash of the data
    seed, -- The seed of the folds, learners and bootstrap
    settings, -- Every setting that shaped the numbers, as JSON
    versions, -- Library versions, as JSON
    notes, -- Remarks on how the cohort was read and on rows left out, one a line
    created_at -- When the audit ran, in UTC
from repeat_audit_reading
join repeat_audit_measure using (audit, measure)
join repeat_audit on audit = name
order by created_at, name, rank, measure, readings
