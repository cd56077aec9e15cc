-- Every screening decision ever made, oldest first.
with placed as (
    select *, undone_at is null and decision_id = max(decision_id) filter (undone_at is null) over (
        partition by record_id, stage, final, case when not final then screener end
    ) as latest
    from decision
)
select
    placed.review, -- The review
    record_id, -- The record that was decided
    coalesce(cluster_id, record_id) as cluster_id, -- The record that stands for it and its duplicates
    stage, -- before_screening, title_abstract, retrieval or full_text
    screener, -- Who decided
    decision, -- include, exclude, maybe, retrieved, not_retrieved, removed, removed_by_automation or undecided
    reason, -- The reason for exclusion
    note, -- A remark, or all the reasons where a file gave several
    final, -- Whether it settles the stage, whatever the screeners said
    latest and decision <> 'undecided' as standing, -- Whether it counts: neither replaced nor undone
    imported, -- Whether it came in with its record
    decided_at, -- When it was made or imported, in UTC
    undone_at, -- When it was undone, in UTC
    decision_id -- Key of the decision
from placed
left join duplicate using (record_id)
order by decision_id
