"""Matinee's recommender."""
