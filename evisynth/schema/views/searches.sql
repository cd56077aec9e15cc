-- One imported search export a row.
select
    search.review, -- The review
    file as source_file, -- The file, relative to the store
    sheet as source_sheet, -- The sheet, in a workbook
    format, -- RIS, MEDLINE, BibTeX or table
    string_agg(distinct record.source, '; ' order by record.source) as source, -- The databases of its records
    string_agg(distinct arm, '; ' order by arm) as arm, -- The arms of its records
    count(record_id) as records, -- The records that it added
    file_hash as content_hash, -- SHA-256 of the file
    imported_at, -- When it was stored, in UTC
    search_id -- Key of the search
from search
left join record using (search_id)
group by all
order by search_id
