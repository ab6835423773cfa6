"""The schema of stored results, judged by an independent validator."""

import json
from pathlib import Path

import attrs
import pytest
from jsonschema import Draft202012Validator

from ascendsim import Result
from ascendsim.report.result import run_of
from ascendsim.report.run import Tiling
from ascendsim.report.stored import schema
from tests.report.specimens import RUNS

TESTS = Path(__file__).parents[1]
STORED = [*TESTS.glob("released/*/*.json"), *TESTS.glob("*/result_v1*.json")]


def closed(part):
    """The schema with no room for keys that it does not describe."""
    if isinstance(part, list):
        return [closed(each) for each in part]
    if not isinstance(part, dict):
        return part
    closing = {"additionalProperties": False} if "properties" in part else {}
    return {key: closed(each) for key, each in part.items()} | closing


VALIDATOR = Draft202012Validator(closed(schema.SCHEMA))


def test_the_schema_is_a_json_schema():
    Draft202012Validator.check_schema(schema.SCHEMA)


@pytest.mark.parametrize("name", RUNS)
def test_what_is_written_fits_the_schema(name):
    VALIDATOR.validate(json.loads(json.dumps(RUNS[name]().to_dict())))


@pytest.mark.parametrize("path", STORED, ids=lambda path: path.stem)
def test_what_earlier_releases_wrote_fits_the_schema(path):
    VALIDATOR.validate(json.loads(path.read_text(encoding="utf-8")))


def test_a_tiling_and_a_repeated_start_fit_the_schema_and_are_read_back():
    tiling = Tiling(2**64 - 1, {"rows": [1, 2], "inner": {"scale": 0.5}})
    run = attrs.evolve(run_of(RUNS["plain"]()), tiling=tiling, start="repeat")
    VALIDATOR.validate(document := Result(run).to_dict())
    loaded = run_of(Result.from_dict(document))
    assert (loaded.tiling, loaded.start) == (tiling, "repeat")


def test_renaming_and_adding_private_fields_changes_no_format(monkeypatch):
    @attrs.frozen
    class Bytes:
        stored: int
        loaded: int
        l2_hit: int
        hbm: int
        scratch: int = 0

    document = RUNS["plain"]().to_dict()
    document["traffic"] |= {"read": 64, "written": 32}
    renamed = schema.Record(Bytes, {"read": "loaded", "written": "stored"})
    monkeypatch.setitem(schema.RECORDS, "traffic", renamed)
    result = Result.from_dict(document)
    assert (run_of(result).traffic.loaded, run_of(result).traffic.stored) == (64, 32)
    assert result.to_dict() == document
