"""A measured hit rate holds only while the prompt and the target stay as they were measured."""

from dataclasses import replace

from xxhash import xxh3_64_hexdigest

from cachewright.app.layout.document import Layout
from cachewright.app.layout.traffic import Traffic


def fingerprint(layout: Layout, target_id: str) -> str:
    """Of all that bears on this target's hits. Names and other targets' breakpoints do not."""
    blocks = [
        (b.kind, b.role, content, b.turns, b.trim, b.window, b.rate, b.this_turn_only, lifetime)
        for b in layout.blocks
        if b.enabled
        for content in [xxh3_64_hexdigest(b.data) if b.data else b.url or b.text]
        for lifetime in [b.breakpoint and b.breakpoint.lifetime_on(target_id)]
    ]
    target = [target for target in layout.targets if target.id == target_id]
    rates = [(variable.name, variable.rate) for variable in layout.variables]
    return xxh3_64_hexdigest(repr((blocks, rates, layout.settings.cache_key, target)).encode())


def still_true(layout: Layout, traffic: Traffic) -> Traffic:
    """Without the hit rates that were measured on something else."""
    kept = (m for m in traffic.measured if m.prompt in (None, fingerprint(layout, m.target)))
    return replace(traffic, measured=tuple(kept))
