-- One label a row, with the study that it names.
with used as (
    select review, label, sum(results)::bigint as observations
    from (select source_id, label, 1 as results from observation union all select source_id, label, 0 from rating)
    join source using (source_id)
    group by all
),
labels as (select * from study_label join used using (review, label)),
doubtful as (
    select review, likeness, first(label order by observations = 0, length(label), label) as shortest
    from labels
    group by all
    having count(distinct study_key) > 1 and not bool_and(settled)
)
select
    labels.review, -- The review
    labels.label, -- The label in a sheet
    study.name as study, -- The study that it counts towards
    doubtful.shortest as proposed_as, -- The study that it is proposed to be, until `synth study` settles it
    labels.observations, -- Results under this label
    study_key -- Key of the study
from labels
join study using (study_key)
left join doubtful on doubtful.review = labels.review and doubtful.likeness = labels.likeness
