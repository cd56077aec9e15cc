-- The tests of an informative task, with no noise added.
select
    audit, -- The noise audit's name
    test, -- margin, headroom, relative_gap, significance, and for a binary outcome beyond_logistic
    value, -- What was found
    needed, -- The least value that passes
    passed -- Whether it passed
from noise_audit_check
order by audit, needed, test
