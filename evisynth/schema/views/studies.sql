-- One study with results a row, whatever the number of its labels.
select
    review, -- The review
    study, -- The study's name
    min(year) as year, -- Year of publication; the earliest, if its rows differ
    min(doi) as doi, -- DOI; the first in alphabetical order, if it has several
    count(*) as observations, -- Its number of results
    study_key -- Key of the study
from observations
group by review, study, study_key
order by review, study
