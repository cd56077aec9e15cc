-- One PROBAST assessment a row, of a model or a study. Ratings are low, unclear or high.
select
    source.review, -- The review
    study.name as study, -- The study
    rating.model, -- The model, where the sheet rates models
    rating.participants, -- Risk of bias: participants
    rating.predictors, -- Risk of bias: predictors
    rating.outcome, -- Risk of bias: outcome
    rating.analysis, -- Risk of bias: analysis
    rating.overall, -- High if any domain is high, else unclear if any is unclear; as reported where domains are missing
    rating.reported_overall, -- The overall rating in the sheet
    rating.applicability_participants, -- Concern about applicability: participants
    rating.applicability_predictors, -- Concern about applicability: predictors
    rating.applicability_outcome, -- Concern about applicability: outcome
    rating.applicability, -- Overall concern about applicability, by the same rule
    rating.reported_applicability, -- The overall concern in the sheet
    source.file as source_file, -- The file, relative to the store
    source.sheet as source_sheet, -- The sheet, in a workbook
    rating.source_row, -- The row that a spreadsheet shows
    source_id, -- Key of the source
    study_key -- Key of the study
from rating
join source using (source_id)
join study_label on study_label.review = source.review and study_label.label = rating.label
join study using (study_key)
order by source_id, rating.source_row
