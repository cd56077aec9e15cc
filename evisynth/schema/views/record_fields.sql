-- One original field of a record a row, as the file gave it.
select
    review, -- The review
    record_id, -- The record
    unnest(map_keys(cells)) as field, -- The tag or the column's name
    unnest(map_values(cells)) as value -- Its text; the values of a repeated tag stand one a line
from (select review, record_id, fields::json::map(varchar, varchar) as cells from record)
