"""Measurements of EvoContext. README.md says how to run them."""
