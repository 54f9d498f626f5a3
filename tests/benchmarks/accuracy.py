"""Counts against what providers reported, beside tiktoken and four characters a token.

python tests/benchmarks/accuracy.py RECORDINGS [--gemma tokenizer.json]
"""

import argparse
import json
import os
import re
import tempfile
from collections import defaultdict
from pathlib import Path

from cachewright.app.catalog.model import Tokenizer
from cachewright.app.catalog.registry import load_catalog
from cachewright.app.cli.output import print_table
from cachewright.app.core.request import Api, Request
from cachewright.app.core.times import parse_time
from cachewright.app.tokens.counter import Counter
from cachewright.app.tokens.vocabularies import gemma_path
from cachewright.app.wire.prefix import read_prefix

SHORTEST = 200  # below this, a stray token or two is all the error there is
CURRENT_MODELS = re.compile(
    r"claude-[a-z]+-(4-[5-9]|[5-9])|gpt-(4o|4\.1|[5-9])|gemini-(2\.5|[3-9])"
)
PROVIDERS = {"anthropic": "Claude", "openai": "OpenAI", "google": "Gemini"}
# No framing figure was fitted to a request from these.
HELD_OUT = {
    "anthropics/anthropic-sdk-python",
    "braintrustdata/braintrust-sdk-python",
    "crmne/ruby_llm",
    "google/adk-go",
    "open-telemetry/opentelemetry-python-contrib",
    "simonw/llm-anthropic",
}
HEADERS = ("Provider", "Requests", "Number", "Cachewright", "tiktoken", "4 characters", "In band")


def groups_of(row):
    features = set(row["features"])
    if not CURRENT_MODELS.match(row["model"]) or features & {"audio", "video"}:
        return []
    if "document" in features:
        return ["documents"]
    if "images" in features:
        return ["images"]
    groups = ["text and tools"] if row["input_tokens"] >= SHORTEST else []
    if row["source"]["repo"] in HELD_OUT:
        groups += ["held out"] * len(groups) + ["held out, any length"]
    return groups


def measure(folder):
    """For each provider and group: every request's error by each method, and its error band."""
    catalog, counter, results = load_catalog(), Counter(), defaultdict(list)
    with (folder / "counts.jsonl").open(encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            if not (groups := groups_of(row)):
                continue
            at = row["at"] and parse_time(row["at"])
            request = Request(Api(row["api"]), row["model"], row["request"], at, line=1)
            prefix = read_prefix(request, catalog.route_for_request(request).model, counter)
            text = "\n".join(segment.text for segment in prefix.segments if segment.text)
            counts = prefix.tokens, counter.count(text, Tokenizer.O200K), len(text) / 4
            errors = [abs(count / row["input_tokens"] - 1) for count in counts]
            in_band = abs(prefix.tokens - row["input_tokens"]) <= prefix.error * prefix.tokens
            for group in groups:
                results[row["provider"], group].append((*errors, in_band))
    return results


def spread(errors):
    ranked = sorted(errors)
    return f"{ranked[len(ranked) // 2]:.2%} / {ranked[len(ranked) * 9 // 10]:.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="the folder that holds counts.jsonl")
    parser.add_argument("--gemma", type=Path, help="Gemma's vocabulary; without it, the estimate")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["CACHEWRIGHT_HOME"] = home
        if arguments.gemma:
            gemma_path().write_bytes(arguments.gemma.read_bytes())
        results = measure(arguments.recordings)
    table = []
    for (provider, group), rows in sorted(results.items()):
        *errors, in_band = zip(*rows, strict=True)
        covered = f"{sum(in_band) / len(rows):.0%}"
        table.append((PROVIDERS[provider], group, len(rows), *map(spread, errors), covered))
    print("Error of the whole prompt's count: median / 90th percentile")
    print_table(HEADERS, table)


if __name__ == "__main__":
    main()
