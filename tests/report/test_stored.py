import json
from pathlib import Path

import pytest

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
    ],
)
def test_what_cannot_be_read_is_refused_with_the_reason(change, message):
    document = run_double().to_dict()
    change(document)
    with pytest.raises(ValueError, match=message):
        Result.from_dict(document)


def test_text_that_is_not_yet_parsed_is_refused():
    with pytest.raises(TypeError, match="got a str"):
        Result.from_dict("{}")
