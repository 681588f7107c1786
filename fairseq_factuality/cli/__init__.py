"""Argument parsing only. Each command imports what it needs when it runs."""
