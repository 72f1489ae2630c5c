"""Awkward names survive each format, or change as doc/profiles.md says."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from readers import FORMATS, read, totals

SAME = None

# In the order of forge_profiles.c: as Hatchet's JSON has it, as a Caliper region, and in TAU.
NAMES = [
    ("a,b=c\\n", "a,b=c|n", SAME),
    ('say "hi"', "say 'hi'", "say 'hi'"),
    ("x => y", SAME, "x -> y"),
    ("two\nlines", "two?lines", "two?lines"),
    ("in/out of core", "in|out of core", "in|out of core"),
    (" padded ", SAME, "_padded_"),
    ("main C f", SAME, "main_C_f"),
    ("f [{a.c} {1}]", SAME, "f ({a.c} {1}]"),
    ("u [@] v", SAME, "u (@) v"),
    ("\033[31m\tred\r", "?[31m?red?", "?[31m?red?"),
    ("bad?", SAME, SAME),
    ("求解 решение 😀", SAME, SAME),
    ("<a> & # </metadata>", "<a> & # <|metadata>", "<a> & # <|metadata>"),
]
COLOURED = NAMES[9][0]


@pytest.mark.parametrize("form", FORMATS)
def test_regions(form: str, planted: Path, tmp_path: Path) -> None:
    names = [row[["hatchet", "cali", "tau"].index(form)] or row[0] for row in NAMES]
    found = totals(read(form, tmp_path, planted / "names"))
    regions = {path[1:]: found[path].ns for path in found if path[:1] == ("regions",) and path[1:]}
    outer = {(name,): number * 1_000_000 for number, name in enumerate(names, 1)}
    assert regions == outer | {(name, name): 1000 for name in names}
    if form != "tau":
        assert [found["messages sent", name].count for name in names] == [*range(1, len(names) + 1)]


def metadata_of(form: str, logs: Path, directory: Path) -> dict[str, str]:
    frame = read(form, directory, logs)
    if form != "tau":
        return frame.metadata
    # Hatchet passes over TAU's metadata, which ParaProf gives to an XML parser.
    line = (directory / "run-tau/profile.0.0.0").read_text().split("\n")[1]
    attributes = ElementTree.fromstring(line[line.index("<metadata>") :])
    return {pair.findtext("name"): pair.findtext("value") for pair in attributes}


@pytest.mark.parametrize(
    ("form", "coloured", "renamed"),
    [
        ("hatchet", COLOURED, {"data", "nodes", "profile"}),
        ("cali", "?[31m?red?", {"region", "path", "spot.metrics", "profile"}),
        ("tau", "?[31m\tred\r", {"Metric Name"}),
    ],
)
def test_metadata(
    form: str, coloured: str, renamed: set[str], planted: Path, tmp_path: Path
) -> None:
    metadata = metadata_of(form, planted / "names", tmp_path)
    texts = [coloured if name == COLOURED else name for name, _, _ in NAMES]
    assert [metadata.get(text) for text in texts] == texts
    keys = {"data", "nodes", "region", "path", "spot.metrics", "Metric Name", "profile"}
    mine = {key for key, value in metadata.items() if value == "mine"}
    assert mine == (keys - renamed) | {f"meta.{key}" for key in renamed}
