"""Decoding summaries."""
