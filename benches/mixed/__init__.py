"""The generators and the peers of the benchmarks of tests and graphs."""
