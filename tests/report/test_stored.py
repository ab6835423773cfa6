import json
from functools import cache, reduce
from operator import getitem
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ascendsim import Result
from tests.report.specimens import RUNS, run_double

VERSION_1 = Path(__file__).with_name("result_v1.json")


def through_json(result, **options):
    return json.loads(json.dumps(result.to_dict(**options), allow_nan=False))


@pytest.mark.parametrize("name", RUNS)
def test_a_stored_result_opens_whole(name, tmp_path):
    result = RUNS[name]()
    document = through_json(result)
    assert document == result.to_dict()
    loaded = Result.from_dict(document)
    assert loaded.to_dict() == document
    for part in ("cycles", "chip", "cores", "timeline", "findings", "analysis", "verdict"):
        assert getattr(loaded, part) == getattr(result, part)
    assert str(loaded) == str(result)
    for write in (Result.write_html, Result.write_trace):
        write(result, tmp_path / "live")
        write(loaded, tmp_path / "loaded")
        assert (tmp_path / "loaded").read_bytes() == (tmp_path / "live").read_bytes()


def test_the_timeline_can_be_left_out(tmp_path):
    result = RUNS["race"]()
    document = through_json(result, timeline=False)
    loaded = Result.from_dict(document)
    assert (len(loaded.timeline), loaded.analysis) == (0, result.analysis)
    assert loaded.to_dict() == document
    loaded.write_html(tmp_path / "page.html")
    loaded.write_profile(tmp_path)


def test_a_custom_chip_is_stored_with_its_constants(tmp_path):
    path = tmp_path / "slow.toml"
    path.write_text('extends = "910B4"\nclock_mhz = 900\n[sync]\nflag_latency_cycles = 9\n')
    document = through_json(run_double(chip=path))
    path.unlink()
    chip = Result.from_dict(document).chip
    assert (chip.name, chip.clock_mhz, chip.sync.flag_latency) == ("slow", 900, 9)


def test_a_file_of_version_1_still_opens(tmp_path):
    document = json.loads(VERSION_1.read_text(encoding="utf-8"))
    result = Result.from_dict(document)
    assert result.to_dict() == document
    assert (result.kernel, [finding.code for finding in result.errors]) == ("racy", ["race"])
    assert [record.pipe for record in result.timeline] == ["MTE2", "V", "S", "MTE3"]
    assert "error[race]" in str(result)
    result.write_html(tmp_path / "page.html")
    assert "温度" in json.dumps(document["sources"], ensure_ascii=False)


def test_a_file_that_another_tool_has_sorted_and_given_decimal_points_opens_whole():
    document = json.loads(VERSION_1.read_text(encoding="utf-8"))
    rewritten = json.loads(json.dumps(document, sort_keys=True), parse_int=float)
    result, original = Result.from_dict(rewritten), Result.from_dict(document)
    assert (str(result), result.timeline) == (str(original), original.timeline)


def key_paths(value, prefix=""):
    """The names in a document, down to the tables whose keys are data."""
    if isinstance(value, list):
        for each in value:
            yield from key_paths(each, prefix)
    elif isinstance(value, dict) and prefix != "/sources":
        for key, each in value.items():
            yield f"{prefix}/{key}"
            yield from key_paths(each, f"{prefix}/{key}")


def test_what_is_written_today_has_every_name_of_version_1():
    promised = set(key_paths(json.loads(VERSION_1.read_text(encoding="utf-8"))))
    written = {path for run in RUNS.values() for path in key_paths(run().to_dict())}
    assert promised - written == set()


def test_an_older_file_gets_the_defaults_of_what_it_lacks():
    document = json.loads(VERSION_1.read_text(encoding="utf-8"))
    del document["verdict"]["advice"]
    result = Result.from_dict(document)
    assert (result.verdict.advice, result.chip.scalar_arithmetic.divide) == ((), 12)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d.update(schema_version=2), "schema_version 2.*upgrade"),
        (lambda d: d.pop("schema_version"), "schema_version is missing"),
        (lambda d: d.update(schema_version="1"), "schema_version is '1'"),
        (lambda d: d.pop("cores"), "damaged: 'cores' is missing"),
        (lambda d: d.update(cycles="many"), "damaged: expected int, found 'many'"),
        (lambda d: d.update(cores=[]), "damaged: it has no cores"),
        (lambda d: d["timeline"]["ops"].clear(), "damaged: the timeline refers"),
        (lambda d: d["timeline"]["cores"][0]["V"]["end"].pop(), "damaged: column 'end'"),
        (lambda d: d.update(duration_us=float("nan")), "found nan, in 'duration_us'"),
        (lambda d: d.update(cycles=10**400), "ordinary size"),
        (lambda d: d.update(cycles=1), "core 'aiv0' runs from cycle 0 to"),
        (lambda d: d["chip_constants"].update(clock_mhz=0), "clock_mhz must be a number from 1"),
        (lambda d: d["analysis"]["bandwidth"].pop(), "must list L2 and HBM"),
        (lambda d: d["analysis"]["balance"].clear(), "balance is empty"),
        (lambda d: d["timeline"]["ops"][0].update(role=300), "has the role 300"),
        (lambda d: d["timeline"]["cores"][0]["V"]["end"].__setitem__(0, -1), "impossible start"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_reason(change, message):
    document = run_double().to_dict()
    change(document)
    with pytest.raises(ValueError, match=message):
        Result.from_dict(document)


def places(value, path=()):
    """The path to each value in a document, through the first item of each list."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value[:1])):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@cache
def editable():
    document = RUNS["mixed"]().to_dict() | {"findings": RUNS["race"]().to_dict()["findings"]}
    return json.dumps(document), [path for path in places(document) if len(path) < 8]


@settings(max_examples=60)
@given(
    st.data(), st.sampled_from([0, -1, 99, 2**50, 0.5, float("inf"), "", "\x1b\0", [], {}, None])
)
def test_an_edited_file_is_refused_or_shows_every_view(tmp_path_factory, data, value):
    text, paths = editable()
    *parents, key = data.draw(st.sampled_from(paths))
    document = json.loads(text)
    reduce(getitem, parents, document)[key] = value
    try:
        result = Result.from_dict(document)
    except ValueError as error:
        assert "stored result" in str(error)
        return
    assert "\x1b" not in f"{result}{result.analysis}{result.verdict}"
    result.write_html(tmp_path_factory.getbasetemp() / "edited.html")
    result.write_profile(tmp_path_factory.getbasetemp() / "edited")


def test_what_is_folded_under_a_finding_is_loaded_with_it():
    document = through_json(RUNS["race"]())
    (finding,) = document["findings"]
    finding["locations"][0]["iteration"] = 3
    finding |= {"related": finding["locations"][:1], "folded": [dict(finding)], "unlisted": 2}
    assert Result.from_dict(document).to_dict() == document


@pytest.mark.parametrize("change", [{"core": 7}, {"pipe": "M"}, {"since": -1}, {"awaited_core": 7}])
def test_a_stuck_wait_must_lie_within_the_run(change):
    document = RUNS["deadlock"]().to_dict()
    document["timeline"]["stuck"][0] |= change
    with pytest.raises(ValueError, match="a stuck wait"):
        Result.from_dict(document)


def test_text_that_is_not_yet_parsed_is_refused():
    with pytest.raises(TypeError, match="got a str"):
        Result.from_dict("{}")
