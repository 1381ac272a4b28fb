"""Timings beside the peers, and accuracy on public data. Run with `python -m benchmarks`."""
