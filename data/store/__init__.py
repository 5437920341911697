"""The database: one module per subject, holding its tables and their queries."""
