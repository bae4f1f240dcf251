"""Benchmarks of the image plugin."""
