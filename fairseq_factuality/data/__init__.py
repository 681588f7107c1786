"""Binarized groups of summaries, and their batches."""
