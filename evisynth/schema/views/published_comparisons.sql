-- The published typical ranges of model families, and of clinical against multimodal data.
select
    review, -- The review
    field, -- What is compared: model_family or modality
    name, -- The family or modality
    category, -- The disease category; NULL for all
    low, -- Lower end of the range
    high, -- Upper end of the range
    note, -- How to read it
    'mixed' as metric, -- Always mixed, so never merged with a computed range
    'published' as origin -- Always published: printed in the paper, not computed here
from published_comparison
order by review, place
