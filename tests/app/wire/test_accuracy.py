"""Counts against recorded usage, by the code that measures the figures in the docs."""

from statistics import mean, median

from tests.benchmarks.accuracy import PROVIDERS, measure


def test_images_held_out_requests_and_error_bands(shared):
    results = measure(shared / "recorded")
    for provider in PROVIDERS:
        for group, most in (("images", 0.05), ("documents", 0.05), ("held out", 0.03)):
            assert median(row[0] for row in results[provider, group]) < most, (provider, group)
        assert mean(row[-1] for row in results[provider, "text and tools"]) > 0.85, provider
