"""The benchmarks of plugins/tract."""
