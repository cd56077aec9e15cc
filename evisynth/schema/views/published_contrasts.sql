-- What the paper found on adding one channel to another.
select
    review, -- The review
    cohort, -- uci, brfss or nhanes, as the recipes are named
    base, -- The first channel
    added, -- The channel added to it
    risk_gain, -- Joint ceiling less that of the first channel
    complementarity, -- Joint ceiling less the higher single ceiling, where it is printed
    auroc_gain, -- Joint AUROC less that of the first channel
    flip_rate, -- Share of decisions that change
    'published' as origin -- Always published: printed in the paper, not computed here
from published_contrast
order by review, place
