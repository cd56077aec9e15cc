-- One frontier audit a row. Frontiers, gaps and rises are balanced accuracy (BA); intervals are 95%.
select
    audit.name, -- The audit's name, which is unique
    audit.cohort, -- The cohort
    audit.category, -- Disease category, for comparison with the literature
    audit.method, -- calibrated, or plugin for the published estimator
    audit.seed, -- The seed of the folds and learners
    audit.n, -- Rows audited
    audit.events / audit.n as prevalence, -- Share of rows with the event
    audit.frontier, -- Estimate of the best BA that any model could reach with these columns
    audit.frontier_low, -- Lower end of its interval
    audit.frontier_high, -- Upper end of its interval
    audit.achieved_ba, -- Out-of-fold BA of the audit's own posterior
    audit.auroc, -- Out-of-fold AUROC of the audit's own posterior
    audit.model, -- The model that the gap is measured for
    audit_learner.achieved_ba as model_ba, -- That model's out-of-fold BA at its tuned threshold
    audit_learner.gap, -- frontier - model_ba
    audit.floor, -- The frontier found with shuffled outcomes, less 0.5
    audit.convergence, -- converged, or lower_bound where the true frontier may well be higher
    audit.verdict, -- improve_learner, improve_measurement, more_data or no_signal
    audit.sentence, -- The verdict in words
    audit_learner.gap_low, -- Lower end of the gap's paired interval
    audit_learner.gap_high, -- Upper end of the gap's paired interval
    audit.rise, -- Last step of the underfit curve, from 0.75 to all of the training rows
    audit.rise_low, -- Lower end of its paired interval
    audit.rise_high, -- Upper end of its paired interval
    audit.beaten_by, -- A model that beat the frontier beyond noise, if any did
    audit.bootstrap_low, -- 2.5th percentile of the frontier over whole-audit bootstrap draws, if asked for
    audit.bootstrap_high, -- 97.5th percentile of the same
    audit.calibration_slope, -- Slope of the outcome on the posterior's log-odds: below 1 is overconfident
    audit.calibration_error, -- Mean distance between predicted and observed at equal priors, over audit_calibration
    audit.events, -- Rows with the event
    audit.units, -- Independent sampling units: groups, or rows
    audit.features, -- Columns used to predict
    audit.outcome, -- The outcome column
    audit.positive, -- Its value that is the event
    audit.group_column, -- The column that names the sampling unit
    audit.source, -- The file or recipe
    audit.data_hash, -- Hash of the data
    audit.settings, -- Every setting that shaped the numbers, as JSON
    audit.versions, -- Library versions, as JSON
    audit.notes, -- Remarks on how the cohort was read, one a line
    audit.created_at -- When the audit ran, in UTC
from audit
join audit_learner on audit_learner.audit = audit.name and audit_learner.learner = audit.model
order by audit.created_at, audit.name
