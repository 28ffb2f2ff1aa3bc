"""`python -m benchmarks` measures lincore beside its peers, in one run. All traffic stays on the loopback address."""
