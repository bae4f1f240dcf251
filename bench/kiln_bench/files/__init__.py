"""Whole commands from file to file, and the reading of compressed files."""
