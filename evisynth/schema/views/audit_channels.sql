-- The frontier of each named set of columns, and of their unions, on the audit's folds.
select
    audit, -- The audit's name
    channel, -- The channel; a union is named by its channels, joined with +
    frontier, -- Estimate of the best balanced accuracy from these columns
    frontier_low, -- Lower end of its 95% interval
    frontier_high, -- Upper end of its 95% interval
    achieved_ba, -- Out-of-fold balanced accuracy
    auroc, -- Out-of-fold AUROC
    joint, -- Whether this is the union of all the channels
    columns, -- Its columns, as a JSON array
    position -- Order of display
from audit_channel
order by audit, position
