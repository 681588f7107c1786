"""Whole jobs made of the other commands: resumable steps, and `improve`."""
