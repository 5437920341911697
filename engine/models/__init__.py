"""One method per file. Each scores a history, never a rater's id."""
