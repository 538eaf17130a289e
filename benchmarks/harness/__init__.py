"""Helpers that the benchmarks share: test footage, a probe for the window, and the kill test."""
