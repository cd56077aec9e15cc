-- One original field of a record a row, as the file gave it.
select
    review, -- The review
    record_id, -- The record
    cell.key as field, -- The tag or the column's name
    coalesce(cell.value, abstract) as value -- Its text; the values of a repeated tag stand one a line
from (select review, record_id, abstract, unnest(map_entries(fields::json::map(varchar, varchar))) as cell from record)
