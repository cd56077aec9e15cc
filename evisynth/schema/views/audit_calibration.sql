-- Calibration of an audit's out-of-fold posterior, in up to ten bins, with both classes given equal weight.
select
    audit, -- The audit's name
    bin, -- The bin, from 1 for the lowest risk
    n, -- Rows in it
    predicted, -- Mean equal-prior posterior
    observed -- The events' share of the bin's weight
from audit_bin
order by audit, bin
