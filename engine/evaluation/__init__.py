"""Honest figures for every method: splits, metrics, intervals and the suite that runs them."""
