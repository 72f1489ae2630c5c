"""What SPOT takes from a .cali file, through the reader that its back end uses; and Thicket."""

from pathlib import Path
from typing import Any

import pytest
from caliperreader import CaliperReader
from readers import paths_of, read, totals
from thicket import Thicket

from interop import Word, export, report, rscope, run_job


def read_cali(directory: Path, *words: Word) -> CaliperReader:
    reader = CaliperReader()
    reader.read(str(export("cali", directory / "run.cali", *words)))
    return reader


def channel(reader: CaliperReader, name: str) -> list[dict[str, Any]]:
    return [record for record in reader.records if record["spot.channel"] == name]


def series(reader: CaliperReader) -> dict[str, list[float]]:
    """By alias. SPOT needs every listed metric in every row."""
    rows = channel(reader, "timeseries")
    assert [int(row["block"]) for row in rows] == list(range(len(rows)))
    return {
        reader.attribute(name).get("attribute.alias"): [float(row[name]) for row in rows]
        for name in reader.globals["spot.timeseries.metrics"].split(",")
    }


def test_every_region_has_one_row_with_the_listed_metrics(planted: Path, tmp_path: Path) -> None:
    reader = read_cali(tmp_path, planted / "annotated")
    metrics = set(reader.globals["spot.metrics"].split(","))
    assert "avg#inclusive#sum#time.duration" in metrics
    rows = channel(reader, "regionprofile")
    paths = [tuple(row["path"]) for row in rows]
    assert len(set(paths)) == len(paths)
    assert {path[:-1] for path in paths} <= {(), *paths}
    assert all(row.keys() - {"path", "region", "spot.channel"} == metrics for row in rows)


def test_series_has_the_planted_peaks(planted: Path, tmp_path: Path) -> None:
    assert series(read_cali(tmp_path, planted / "sample")) == {
        "Start": [block / 10 for block in range(10)],
        "Length": [0.1] * 10,
        "Processors": [3] * 10,
        "Busy processors": [2.4] * 10,
        "Tasks/s": [300] * 10,
        "Workers": [3] * 10,
        "Busy workers": [0.3] * 4 + [1.5] * 2 + [0.3] * 4,
        "Polling workers": [0.6] * 10,
        "Descheduled workers": [0.06] * 10,
        "Messages sent/s": [330] * 2 + [930] + [330] * 7,
        "Bytes sent/s": [300300] * 2 + [900300] + [300300] * 7,
    }


def test_series_keeps_to_the_window_and_nodes(planted: Path, tmp_path: Path) -> None:
    selection = ["--from", "300ms", "--until", "550ms", "--nodes", "1"]
    found = series(read_cali(tmp_path, planted / "sample", *selection))
    assert (found["Start"], found["Length"]) == ([0.3, 0.4, 0.5], [0.1, 0.1, 0.05])
    assert found["Busy workers"] == [0.1, 0.5, 0.5]


def test_summary_has_no_series(planted: Path, tmp_path: Path) -> None:
    reader = read_cali(tmp_path, planted / "summary")
    assert channel(reader, "regionprofile")
    assert not channel(reader, "timeseries")
    assert "spot.timeseries.metrics" not in reader.globals


def test_metadata_is_typed(planted: Path, tmp_path: Path) -> None:
    reader = read_cali(tmp_path, planted / "annotated")
    types = {
        "launchdate": ("uint", "date"),
        "launchday": ("uint", "date"),
        "cells": ("int", "long"),
        "merit": ("double", "double"),
        "grid": ("string", "string"),
        "hostlist": ("string", "set of string"),
    }
    attributes = {name: reader.attribute(name) for name in types}
    assert {n: (a.attribute_type(), a.get("adiak.type")) for n, a in attributes.items()} == types
    assert all(attribute.is_global() for attribute in attributes.values())


@pytest.mark.parametrize("form", ["cali", "hatchet"])
def test_metadata_keeps_its_values(form: str, planted: Path, tmp_path: Path) -> None:
    metadata = read(form, tmp_path, planted / "annotated", "--nodes", "0,2").metadata
    expected = {
        "cells": 2**53 + 1,
        "merit": 0.1,
        "jobsize": 3,
        "executable": "solver",
        "hostlist": ["even", "odd"],
        "counter.debt": -28,
        "export.nodes": 2,
        "export.from": 0,
        "export.until": 1,
    }
    assert {key: metadata[key] for key in expected} == expected


@pytest.fixture(scope="session")
def study(tmp_path_factory: pytest.TempPathFactory) -> dict[int, Path]:
    """The stencil on different numbers of nodes, each for 50 steps a node."""
    runs = tmp_path_factory.mktemp("study")
    return {
        nodes: run_job(
            runs / str(nodes),
            nodes,
            "examples/stencil",
            *("--size", 32, "--steps", 50 * nodes, "-prof:meta", f"variant=v{nodes % 2}"),
        )
        for nodes in (1, 2, 3)
    }


@pytest.mark.filterwarnings("ignore:node_ordering")
@pytest.mark.parametrize(
    ("form", "reader"), [("cali", Thicket.from_caliperreader), ("hatchet", Thicket.from_caliper)]
)
def test_thicket_compares_a_directory(
    form: str, reader: Any, study: dict[int, Path], tmp_path: Path
) -> None:
    for logs in study.values():
        rscope("export", logs, "--to", form, "-o", tmp_path)
    thicket = reader(str(tmp_path), disable_tqdm=True)
    metadata = thicket.metadata.sort_values("jobsize")
    assert list(metadata["steps"]) == [50, 100, 150]
    assert set(metadata["problem_size"]) == {32 * 32}
    assert all(metadata["figure_of_merit"] > 0)

    regions = {path: node for node, path in paths_of(thicket).items()}
    assert len(regions) == len(thicket.graph)
    for profile, nodes in metadata["jobsize"].items():
        tasks = report(study[nodes])["ops"]["kinds"]
        assert tasks
        for task in tasks:
            rows = thicket.dataframe.loc[[regions["processors", "tasks", task["name"]]]]
            rows = rows.xs(profile, level="profile")
            assert rows["count"].sum() == task["count"]
            assert rows["time (inc)"].sum() == pytest.approx(task["busy_ns"] / 1e9, abs=1e-10)


def test_thicket_selects_runs_by_their_metadata(study: dict[int, Path], tmp_path: Path) -> None:
    for logs in study.values():
        rscope("export", logs, "--to", "cali", "-o", tmp_path)
    thicket = Thicket.from_caliperreader(str(tmp_path), disable_tqdm=True)
    odd = thicket.filter_metadata(lambda run: run["variant"] == "v1").groupby("jobsize")
    assert {nodes: totals(group)["workers",].ns for nodes, group in odd.items()} == {
        nodes: report(study[nodes])["bgwork"]["wall_ns"] for nodes in (1, 3)
    }
