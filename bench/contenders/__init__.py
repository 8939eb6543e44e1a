"""One module for each program that builds a workload."""
