-- The models that an audit set against its frontier, all on the same folds.
select
    audit, -- The audit's name
    learner, -- The model
    frontier, -- The published plug-in estimate from this model's own probabilities; NULL for scores that you supplied
    achieved_ba, -- Out-of-fold balanced accuracy at the tuned threshold
    default_threshold_ba, -- The same where its risk is cut at 0.5; NULL for scores that are no probabilities
    auroc, -- Out-of-fold AUROC
    gap, -- The audit's frontier - achieved_ba
    gap_low, -- Lower end of the gap's paired 95% interval
    gap_high, -- Upper end of that interval
    max(frontier) over same_audit - min(frontier) over same_audit as frontier_spread, -- Range of frontier in this audit
    max(achieved_ba) over same_audit - min(achieved_ba) over same_audit as achieved_ba_spread, -- Range of achieved_ba
    position -- Order of display
from audit_learner
window same_audit as (partition by audit)
order by audit, position
