-- Stored rows that are possible but doubtful, one doubt a row.
select
    review, -- The review
    file as source_file, -- The file, relative to the store
    sheet as source_sheet, -- The sheet, in a workbook
    source_row, -- The row that a spreadsheet shows
    kind, -- The check that it failed
    message, -- What is doubtful
    observation_id, -- The result, where the doubt is about one
    source_id -- Key of the source
from slip
join source using (source_id)
order by source_id, source_row, slip_number
