"""Measuring detectors: splits, metrics, baselines, reports, and shortcuts in the data."""
