"""Benchmarks of the eikonal plugin."""
