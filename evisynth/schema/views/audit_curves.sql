-- The underfit curve: the audit's learner refitted on part of its training rows.
select
    audit, -- The audit's name
    fraction, -- Share of the training rows: 0.25, 0.5, 0.75 or 1
    frontier, -- The frontier that those fits show, without the calibrated method's allowance for estimation
    achieved_ba, -- Their out-of-fold balanced accuracy
    auroc -- Their out-of-fold AUROC
from audit_curve
order by audit, fraction
