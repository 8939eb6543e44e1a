"""Benchmarks: the same SQL and data for Headrace, its peers and the floor."""
