"""Impairment from eye and face indices, after Daley and others (2020)."""
