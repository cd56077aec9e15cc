-- The published range of each disease category (Table 7). A range may mix AUROC and accuracy.
select
    review, -- The review
    category, -- The category; NULL for the tasks that the table does not itemise
    tasks, -- Its number of tasks
    low, -- Lowest reported value
    high, -- Highest reported value
    interpretation, -- The paper's reading of the range
    frequent_model, -- The models reported most often
    'mixed' as metric, -- Always mixed, so never merged with a computed range
    'published' as origin -- Always published: printed in the paper, not computed here
from published_range
order by review, place
