"""Fitting the metrics whose authors' checkpoints are hard to get."""
