-- What each channel adds to all the others, with paired 95% intervals.
select
    audit, -- The audit's name
    base, -- The other channels
    added, -- The channel that is added to them
    risk_gain, -- frontier(joint) - frontier(base)
    complementarity, -- frontier(joint) - the larger of frontier(base) and frontier(added)
    complementarity_low, -- Lower end of its interval
    complementarity_high, -- Upper end of its interval
    auroc_gain, -- AUROC(joint) - AUROC(base)
    flip_rate, -- Share of rows whose equal-prior decision differs between base and joint
    risk_gain_low, -- Lower end of the risk gain's interval
    risk_gain_high, -- Upper end of the risk gain's interval
    auroc_gain_low, -- Lower end of the AUROC gain's interval
    auroc_gain_high, -- Upper end of the AUROC gain's interval
    flip_rate_low, -- Lower end of the flip rate's interval
    flip_rate_high, -- Upper end of the flip rate's interval
    position -- Order of display
from audit_contrast
order by audit, position
