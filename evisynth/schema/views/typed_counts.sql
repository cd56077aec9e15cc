-- Numbers of the PRISMA flow that were typed or published, and not counted from records.
select
    review, -- The review
    box, -- The box, named as in the PRISMA2020 template
    label, -- The database or the reason, where the box lists several
    n, -- The count; empty where it is unknown
    note -- A remark, such as that the count is derived
from flow_count
order by review, place
