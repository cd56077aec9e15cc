-- Pairs of records that were merged, kept apart or left in doubt, and why.
with pairs as (
    select review, record_id, other_id, doubtful, reason, null as ruled_by from duplicate_link
    union all
    select review, record_id, other_id, false, case when same then 'ruled duplicates' else 'ruled distinct' end, screener
    from duplicate_ruling
    where undone_at is null
),
placed as (
    select
        pairs.*,
        least(coalesce(ours.cluster_id, pairs.record_id), coalesce(theirs.cluster_id, other_id)) as low,
        greatest(coalesce(ours.cluster_id, pairs.record_id), coalesce(theirs.cluster_id, other_id)) as high
    from pairs
    left join duplicate as ours on ours.record_id = pairs.record_id
    left join duplicate as theirs on theirs.record_id = other_id
),
judged as (
    select *, case
        when low = high then 'merged'
        when bool_and(doubtful) over (partition by low, high) then 'doubtful'
        else 'apart'
    end as state
    from placed
)
select
    judged.review, -- The review
    judged.record_id, -- One record
    other_id, -- The other record
    state, -- merged, apart or doubtful
    reason, -- The evidence, or the ruling
    ruled_by, -- Who ruled; empty for a link that the rules made
    ours.title, -- Title of the one
    theirs.title as other_title -- Title of the other
from judged
join record as ours on ours.record_id = judged.record_id
join record as theirs on theirs.record_id = other_id
order by judged.record_id, other_id, ruled_by nulls first
