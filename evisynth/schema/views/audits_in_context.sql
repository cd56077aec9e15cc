-- Each audit beside the literature of its category, in each review: the published range, and the range of the review's
-- own AUROC observations. The audit's AUROC is compared, never its balanced accuracy.
with literature as (
    select review, lower(category) as category_key, 'mixed' as metric, tasks, low, high
    from published_ranges
    where low is not null
    union all
    select review, lower(category), 'auroc', count(distinct (study_key, task)), min(value), max(value)
    from observations
    where metric = 'auroc'
    group by review, lower(category)
)
select
    audits.name as audit, -- The audit's name
    audits.category, -- Its disease category
    literature.review, -- The review that the range comes from
    audits.frontier, -- The audit's frontier, a balanced accuracy: not on the scale of the range
    audits.auroc, -- The audit's out-of-fold AUROC
    literature.tasks, -- Distinct pairs of study and task in the range
    literature.metric as literature_metric, -- mixed for a published range, auroc for a computed one
    literature.low as literature_low, -- Lowest reported value
    literature.high as literature_high, -- Highest reported value
    case
        when audits.auroc < literature.low then 'below'
        when audits.auroc > literature.high then 'above'
        else 'within'
    end as position -- Where the audit's AUROC lies: below, within or above the range
from audits
join literature on literature.category_key = lower(audits.category)
order by audits.created_at, audits.name, literature.metric desc, literature.review
