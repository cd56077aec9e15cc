-- The paper's learner panels (Tables 2 and 4 to 6).
select
    review, -- The review
    cohort, -- uci, brfss or nhanes, as the recipes are named
    learner, -- The model family
    achieved_ba, -- Balanced accuracy reached
    auroc, -- AUROC
    frontier, -- Ceiling from this learner's posterior
    gap, -- Ceiling less achieved balanced accuracy
    'published' as origin -- Always published: printed in the paper, not computed here
from published_learner
order by review, place
