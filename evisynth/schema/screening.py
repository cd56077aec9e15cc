"""The closed sets of values that screening uses."""

DATABASE_ARMS = ("database", "register")
OTHER_ARMS = ("website", "organisation", "citation")
ARMS = DATABASE_ARMS + OTHER_ARMS

DECISIONS_AT = {
    "before_screening": ("removed", "removed_by_automation"),
    "title_abstract": ("include", "exclude", "maybe"),
    "retrieval": ("retrieved", "not_retrieved"),
    "full_text": ("include", "exclude", "maybe"),
}
STAGES = tuple(DECISIONS_AT)
UNDECIDED = "undecided"  # takes a screener's decision back

STATUSES = (
    "duplicate",
    "removed",
    "pending",
    "conflict",
    "excluded",
    "awaiting_full_text",
    "not_retrieved",
    "included",
)
