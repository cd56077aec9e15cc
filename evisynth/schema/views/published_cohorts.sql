-- The paper's own three audits (Table 1), made with the plug-in estimate. They are not in `audits`.
select
    review, -- The review
    cohort, -- uci, brfss or nhanes, as the recipes are named
    title, -- The paper's name for it
    n, -- Rows
    prevalence, -- Share of rows with the outcome
    frontier, -- Ceiling of balanced accuracy
    frontier_low, -- Lower end of its printed 95% interval
    frontier_high, -- Upper end of its printed 95% interval
    floor, -- Ceiling on shuffled labels, less 0.5
    auroc, -- AUROC of gradient boosting
    achieved_ba, -- Best balanced accuracy reached
    gap, -- Ceiling less achieved balanced accuracy
    convergence, -- converged or lower_bound
    final_increment, -- Last step of the underfit curve, where it is printed
    frontier_25, -- Ceiling with a quarter of the training data
    frontier_50, -- Ceiling with half of the training data
    frontier_75, -- Ceiling with three quarters of the training data
    'published' as origin -- Always published: printed in the paper, not computed here
from published_cohort
order by review, place
