import pytest
from hypothesis import given
from hypothesis import strategies as st

from cachewright.app.core.errors import UserError
from cachewright.app.layout.traffic import Arrivals, Traffic
from cachewright.app.traffic.arrivals_file import read_arrivals

CLEAN = "timestamp,tokens\n2027-01-13 09:00:00,5\n2027-01-13 09:00:01.5,6\n2027-01-14 09:00:00,7\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        b"Calls in January\n;\n" + CLEAN.replace(",", ";").encode(),
        CLEAN.replace("2027-01-13", "13/01/2027").replace("2027-01-14", "14/01/2027").encode(),
        CLEAN.replace("2027-01-13", "1/13/27").replace("2027-01-14", "1/14/27").encode(),
        CLEAN.replace("timestamp", "Date,Time").replace(" ", ",").encode(),
        b"id\tSeconds\na\t86400\nb\t1,5\nc\t0\n",
        b"ts\n1799830800000\n1799830801500\n1799917200000\n",
        b"Timestamp\n46400.375\n46400.37501736111\n46401.375\n",
        b"0\n1.5\n8.64E+04\n",
    ],
)
def test_files_as_they_are_saved_read_alike(data):
    assert read_arrivals(data, "calls.csv") == Arrivals("calls.csv", "0 1500 86398500")


def test_conversations_on_their_own_clocks_keep_the_users_volume():
    arrivals = read_arrivals(b"conversation,seconds\na,0\nb,0\na,19\nb,400\nb,401\n", "agent.csv")
    assert arrivals == Arrivals("agent.csv", "0+19000 0+400000+1000", has_starts=False)
    assert Traffic(777).with_arrivals(arrivals).calls_per_day == 777


def test_a_recording_brings_its_own_volume():
    arrivals = read_arrivals(b"seconds\n0\n60\n120\n", "calls.csv")
    assert Traffic().with_arrivals(arrivals).calls_per_day == 1440


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("time\n01/02/2027 09:00:01\n02/02/2027 09:00:02", "line 2.*day or month first"),
        ("seconds;n\n1.234;1\n2.345;1", "line 2.*thousands or decimals"),
        ("time\n17:03.9\n17:04.1", "line 2.*not a date with a time"),
        ("time\n2027-01-01 09:00\n2027-01-01 09:00\n2027-01-01 09:01", "has no seconds"),
        ("seconds\n1\n2\nTotal", "line 4: “Total”"),
        ("session,seconds\na,1\n,2", "line 3, has no conversation"),
        ("name,tokens\na,1", "no column of times"),
        ("seconds\n5", "fewer than two calls"),
        ("PK\x03\x04", "Save it as CSV"),
    ],
)
def test_doubtful_files_get_a_message(text, words):
    with pytest.raises(UserError, match=words):
        read_arrivals(text.encode(), "calls.csv")


cells = st.text('0123456789,.;:-/" T+Z', max_size=22) | st.sampled_from(CLEAN.split("\n"))


@given(st.sampled_from(["time", "session,seconds", ""]), st.lists(cells, max_size=5))
def test_any_text_is_read_or_refused(header, lines):
    try:
        arrivals = read_arrivals("\n".join([header, *lines]).encode(), "calls.csv")
    except UserError as error:
        assert "calls.csv" in str(error)
    else:
        assert 2 <= arrivals.calls <= len(lines)
