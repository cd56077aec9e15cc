-- One reported result a row: one metric of one model on one task.
with study_rating as (
    -- A rating from another sheet applies where the study's ratings for that model, else all its ratings, agree.
    select
        study_key,
        model,
        grouping(model) = 1 as whole_study,
        case when count(distinct overall) = 1 then min(overall) end as overall,
        case when count(distinct applicability) = 1 then min(applicability) end as applicability
    from risk_of_bias
    where source_id not in (select source_id from observation)
    group by grouping sets ((study_key, model), (study_key))
)
select
    source.review, -- The review that the result belongs to
    study.name as study, -- The study, under one name for all its labels
    observation.year, -- Year of publication
    observation.task, -- What was predicted, in whom
    observation.category, -- Disease category
    observation.model, -- The model, as typed
    observation.model_family, -- logistic_regression, svm, random_forest, gradient_boosting, mlp, deep_learning or other
    observation.metric, -- auroc, c_index, balanced_accuracy, accuracy, f1, auprc, sensitivity, specificity or oe_ratio
    observation.value, -- The result: 0 to 1, except for oe_ratio
    observation.se, -- Its reported standard error
    observation.ci_low, -- Lower end of its reported 95% interval
    observation.ci_high, -- Upper end of its reported 95% interval
    observation.n, -- Patients analysed
    observation.events, -- Patients with the outcome
    observation.validation, -- apparent, internal or external
    observation.modality, -- The kind of data that the model used
    case when own.source_id is null then coalesce(by_model.overall, by_study.overall) else own.overall end
        as risk_of_bias, -- Overall PROBAST risk of bias: low, unclear or high
    case when own.source_id is null then coalesce(by_model.applicability, by_study.applicability)
        else own.applicability end as applicability, -- Overall PROBAST concern about applicability
    observation.doi, -- The report's DOI, in lower case
    observation.note, -- The reviewer's note
    observation.validation_text, -- The validation design, as typed
    observation.label, -- The study's label in the sheet
    source.file as source_file, -- The file, relative to the store
    source.sheet as source_sheet, -- The sheet, in a workbook
    observation.source_row, -- The row that a spreadsheet shows; the column's number where models stand in columns
    observation.source_column, -- The header over the result
    observation.source_id, -- Key of the source; joins to sources, observation_fields and risk_of_bias
    observation.observation_id, -- Key of the result; new each time its sheet changes
    study.study_key, -- Key of the study; survives a new ingest
    study_labels.proposed_as is null as study_settled -- False while the label is proposed as one study with others
from observation
join source using (source_id)
join study_labels on study_labels.review = source.review and study_labels.label = observation.label
join study using (study_key)
left join rating as own on own.source_id = observation.source_id and own.source_row = observation.source_row
left join study_rating as by_model
    on by_model.study_key = study.study_key and by_model.model = observation.model and not by_model.whole_study
left join study_rating as by_study on by_study.study_key = study.study_key and by_study.whole_study
order by observation.observation_id
