"""Everything Matinee stores or reads."""
