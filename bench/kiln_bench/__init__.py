"""Benchmarks that drive the kiln command and read its reports."""
