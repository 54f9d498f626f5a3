from cachewright.app.layout.document import Block, Kind, Layout
from cachewright.app.layout.edits import update_block
from cachewright.app.layout.measured import fingerprint, still_true
from cachewright.app.layout.traffic import Traffic


def test_a_hit_rate_outlives_a_new_name_but_not_a_new_file():
    layout = Layout(blocks=(Block("manual", "Manual", Kind.DOCUMENT, data=b"%PDF-1"),))
    traffic = Traffic().with_measured("model", 0.9, fingerprint(layout, "model"))
    assert still_true(update_block(layout, "manual", name="Guide"), traffic) == traffic
    assert not still_true(update_block(layout, "manual", data=b"%PDF-2"), traffic).measured
