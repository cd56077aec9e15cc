-- One record of a search a row, with where it stands. A record and its duplicates share their decisions.
with counted as (
    select * from decisions where standing
    qualify final = bool_or(final) over (partition by cluster_id, stage)
),
outcomes as (
    select
        cluster_id,
        stage,
        case when count(distinct decision) = 1 or stage = 'before_screening' then min(decision) else 'conflict' end as outcome,
        bool_or(final) as final,
        arg_min(reason, decision_id) filter (decision not in ('include', 'maybe')) as reason,
        count(distinct reason) filter (decision = 'exclude') > 1 as reasons_differ
    from counted
    group by cluster_id, stage
),
stages as (
    select
        cluster_id,
        max(outcome) filter (stage = 'before_screening') as removal,
        max(outcome) filter (stage = 'title_abstract') as title_abstract,
        max(outcome) filter (stage = 'retrieval') as retrieval,
        max(outcome) filter (stage = 'full_text') as full_text,
        count(*) filter (final and stage = 'title_abstract') > 0 as title_abstract_final,
        count(*) filter (final and stage = 'full_text') > 0 as full_text_final,
        count(*) filter (reasons_differ and stage = 'full_text') > 0 as reasons_differ
    from outcomes
    group by cluster_id
),
reached as (
    select *, case
        when removal is not null then 'before_screening'
        when title_abstract = 'exclude' and (title_abstract_final or not full_text_final) then 'title_abstract'
        when title_abstract = 'conflict' and not full_text_final then 'title_abstract'
        when full_text is not null or retrieval = 'retrieved' then 'full_text'
        when retrieval is not null or title_abstract = 'include' then 'retrieval'
        else 'title_abstract'
    end as stage
    from stages
),
standing as (
    select *, case
        when stage = 'before_screening' then 'removed'
        when outcome = 'conflict' then 'conflict'
        when outcome = 'exclude' and stage = 'title_abstract' and full_text <> 'exclude' and not final then 'conflict'
        when outcome = 'exclude' then 'excluded'
        when outcome = 'not_retrieved' then 'not_retrieved'
        when outcome = 'include' then 'included'
        when stage = 'title_abstract' then 'pending'
        else 'awaiting_full_text'
    end as status
    from reached
    left join (select cluster_id, stage, outcome, final, reason from outcomes) using (cluster_id, stage)
),
clustered as (
    select record.*, coalesce(cluster_id, record_id) as cluster_id, cluster_id is null as kept
    from record
    left join duplicate using (record_id)
),
named as (
    select cluster_id, coalesce(min(coalesce(study.name, report_study.label)), min(extracted.study)) as study
    from clustered
    left join report_study using (record_id)
    left join study_label on study_label.review = report_study.review and study_label.label = report_study.label
    left join study using (study_key)
    left join (select distinct review, doi, study from observations) as extracted
        on extracted.review = clustered.review and extracted.doi = clustered.doi
    group by cluster_id
)
select
    clustered.review, -- The review
    record_id, -- Key of the record, which `synth screen decide` takes
    clustered.source, -- The database, register or other source that found it
    source_id, -- Its identifier in the file
    title, -- Title
    year, -- Year of publication
    doi, -- DOI, in lower case
    cluster_id, -- The record that stands for it and its duplicates; its own id if it has none
    case when kept then coalesce(status, 'pending') else 'duplicate' end as status, -- duplicate, removed, pending, conflict, excluded, awaiting_full_text, not_retrieved or included
    case when kept then coalesce(stage, 'title_abstract') end as stage, -- The stage at which it waits or left
    case when kept and status in ('excluded', 'removed', 'not_retrieved') then reason end as reason, -- The one reason under which it left
    study, -- Its study: the one that you assigned it to, else the extracted one that has its DOI
    authors, -- Authors
    journal, -- Journal
    volume, -- Volume
    issue, -- Issue
    pages, -- Pages, or the article's number
    pmid, -- PubMed identifier
    abstract, -- Abstract
    keywords, -- Keywords
    publication_type, -- The kind of publication, in the database's words
    url, -- Link
    arm, -- database, register, website, organisation or citation
    removal, -- removed or removed_by_automation, if it was taken out before screening
    title_abstract, -- What title and abstract screening came to: include, exclude, maybe or conflict
    retrieval, -- What retrieval came to: retrieved, not_retrieved or conflict
    full_text, -- What full-text assessment came to: include, exclude, maybe or conflict
    coalesce(kept and reasons_differ and status = 'excluded' and stage = 'full_text', false) as reasons_differ, -- Whether its full text was excluded for different reasons, of which the first counts
    file as source_file, -- The file, relative to the store
    position, -- Its place among the file's records, from 1
    source_row -- Its row in a sheet, or its first line in a text file
from clustered
join search using (search_id)
left join standing using (cluster_id)
left join named using (cluster_id)
order by record_id
