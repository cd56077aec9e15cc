-- The other columns of the extraction sheets, one filled cell a row.
select
    review, -- The review
    file as source_file, -- The file, relative to the store
    sheet as source_sheet, -- The sheet, in a workbook
    source_row, -- The row that a spreadsheet shows
    unnest(map_keys(cells)) as field, -- The column's header
    unnest(map_values(cells)) as value, -- The cell, as typed
    source_id -- Key of the source; with source_row, joins to observations
from (select *, fields::json::map(varchar, varchar) as cells from source_row)
join source using (source_id)
