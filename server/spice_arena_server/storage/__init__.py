"""The database: its schema, transactions, the writer of rankings, and backups."""
