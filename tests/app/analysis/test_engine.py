from dataclasses import replace

import pytest

from cachewright.app.analysis.engine import try_routes, usable_routes
from cachewright.app.analysis.experiment_setup import our_counts, reach_of_endpoints
from cachewright.app.analysis.exporting import export
from cachewright.app.calls.keys import Grants
from cachewright.app.core.errors import UserError
from cachewright.app.core.target import Target
from cachewright.app.exporters.formats import Format
from cachewright.app.layout.examples import read_example

SOUND = Target("claude-sonnet-5-5")
BROKEN = Target("gpt-6-sol", endpoint="A colleague's gateway")


def test_a_broken_target_does_not_stop_the_others():
    assert isinstance(try_routes((BROKEN, SOUND))[BROKEN.id], UserError)
    assert [route.target for route in usable_routes((BROKEN, SOUND))] == [SOUND]


def test_with_no_target_that_works_the_cause_is_named():
    with pytest.raises(UserError, match="gateway"):
        usable_routes((BROKEN,))


def test_keys_can_be_set_beside_a_broken_target():
    reaches = reach_of_endpoints((BROKEN, SOUND), Grants())
    assert [reach.model for reach in reaches if reach.model] == [SOUND.model]


def test_export_tells_two_spellings_of_a_model_apart():
    targets = Target("claude-haiku-4-5"), Target("claude-haiku-4-5-20251001")
    layout = replace(read_example("support-bot"), targets=targets)
    assert export(layout, targets[0], Format.JSON).labels == tuple(t.id for t in targets)


def test_counts_can_be_verified_beside_a_broken_target():
    layout = replace(read_example("support-bot"), targets=(BROKEN, SOUND))
    assert [count.route.target for count in our_counts(layout) if count.ours] == [SOUND]
