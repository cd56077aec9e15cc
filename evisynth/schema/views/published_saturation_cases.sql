-- The cases printed for the saturation formula (Table 8). `synth saturation check` computes the formula for them.
select
    review, -- The review
    study, -- The study
    task, -- The paper's name for the case
    n, -- Sample size
    n_is, -- exact, approximate or lower_bound
    complexity, -- The model's score, from 0 for logistic regression to 5 for deep learning
    reported, -- The study's AUROC
    printed_prediction, -- The prediction as printed, which does not follow from the formula
    printed_error, -- Printed prediction less reported AUROC
    'published' as origin -- Always published: printed in the paper, not computed here
from published_saturation_case
order by review, place
