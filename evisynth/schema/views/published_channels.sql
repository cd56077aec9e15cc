-- The paper's ceiling for each measurement channel (Table 3 and the text).
select
    review, -- The review
    cohort, -- uci, brfss or nhanes, as the recipes are named
    channel, -- The channel
    frontier, -- Ceiling of balanced accuracy
    frontier_low, -- Lower end of its printed 95% interval
    frontier_high, -- Upper end of its printed 95% interval
    achieved_ba, -- Balanced accuracy reached
    auroc, -- AUROC
    printed_in, -- Table 3 or text; the two differ for UCI's joint channel
    'published' as origin -- Always published: printed in the paper, not computed here
from published_channel
order by review, place
