"""SQLModel tables, one module an area. They have no foreign keys: DuckDB cannot change referenced rows in one
transaction, so the workflows keep the links whole."""
