"""The benchmarks, and the one interface that they share."""
