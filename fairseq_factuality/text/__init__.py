"""Subwords, and the names and numbers in a text."""
