-- Each measure of a repeats audit, ranked by what one more reading would buy. Intervals are 95%.
select
    audit, -- The repeats audit's name
    measure, -- The measure
    columns, -- Its readings' columns, as a JSON array
    available, -- How many readings the cohort has
    n, -- Rows with every reading
    events, -- Those of them with the event
    reliability, -- Within-class reliability of one reading
    reliability_low, -- Lower end of its interval
    reliability_high, -- Upper end of its interval
    separation, -- Difference of the classes' means in one reading, in within-class standard deviations
    limit_frontier, -- Predicted frontier with no error at all; NULL where the reliability may be zero
    limit_low, -- Lower end of its interval
    limit_high, -- Upper end of its interval
    gain, -- Predicted rise in the measure's own frontier from one more reading than the cohort has
    gain_low, -- Lower end of its interval
    gain_high, -- Upper end of its interval
    rank, -- 1 for the largest gain
    others_frontier, -- Cross-fitted frontier of the other columns, on the same rows
    gain_with_others, -- The predicted rise on top of them; NULL with none, or with under ten rows for each
    rank_with_others -- 1 for the largest such rise
from repeat_audit_measure
order by audit, rank, measure
