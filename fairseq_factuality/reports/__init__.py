"""Scores of whole systems, for people to read."""
