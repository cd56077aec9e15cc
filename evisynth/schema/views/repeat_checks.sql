-- Whether each measure's readings behave as the law assumes.
select
    audit, -- The repeats audit's name
    measure, -- The measure
    test, -- drift, unequal_variance, unequal_class_variance, outliers, and with three or more readings correlated_errors
    value, -- The size of the departure
    allowed, -- The size up to which it does not matter
    passed, -- False where it is larger than that and clear of sampling noise
    finding -- The departure in words
from repeat_audit_check
order by audit, measure, test
