-- One ingested sheet a row.
select
    review, -- The review
    file as source_file, -- The file, relative to the store
    sheet as source_sheet, -- The sheet, in a workbook
    (select count(*) from observation where observation.source_id = source.source_id) as observations, -- Its results
    (select count(*) from rating where rating.source_id = source.source_id) as ratings, -- Its PROBAST assessments
    content_hash, -- SHA-256 of the file
    mapping, -- How it was read, as TOML for `--mapping`
    ingested_at, -- When it was stored, in UTC
    source_id -- Key of the source
from source
order by source_id
