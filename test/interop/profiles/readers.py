"""Exports a run, and has Hatchet read it."""

import math
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hatchet import GraphFrame

from interop import Word, export

FORMATS = ["cali", "hatchet", "tau"]
TAU_ROOT = ".TAU application"

RegionPath = tuple[str, ...]


class Figures(NamedTuple):
    ns: int
    own_ns: int
    count: int
    bytes: int


def read(form: str, directory: Path, *words: Word) -> GraphFrame:
    name, reader = {
        "cali": ("run.cali", GraphFrame.from_caliperreader),
        "hatchet": ("run.json", partial(GraphFrame.from_caliper, node_ordering=False)),
        "tau": ("run-tau", GraphFrame.from_tau),
    }[form]
    return reader(str(export(form, directory / name, *words)))


def paths_of(frame: GraphFrame) -> dict[Any, RegionPath]:
    paths = {}

    def walk(node: Any, outer: RegionPath) -> None:
        name = node.frame["name"]
        paths[node] = outer if name == TAU_ROOT else (*outer, name)
        for child in node.children:
            walk(child, paths[node])

    for root in frame.graph.roots:
        walk(root, ())
    return paths


def totals(frame: GraphFrame, **index: int) -> dict[RegionPath, Figures]:
    """Summed over ranks and threads, or over those given. TAU has no bytes."""
    paths = paths_of(frame)
    sums: dict[RegionPath, list[int]] = defaultdict(lambda: [0, 0, 0, 0])
    for row in frame.dataframe.reset_index().to_dict("records"):
        if any(row.get(level, 0) != number for level, number in index.items()):
            continue
        if math.isnan(row["time"]):
            continue  # another run of a thicket has this region
        unit_ns = 1e3 if "Calls" in row else 1e9
        amounts = (
            row["time (inc)"] * unit_ns,
            row["time"] * unit_ns,
            row.get("Calls", row.get("count")),
            row.get("bytes", 0),
        )
        for place, amount in enumerate(amounts):
            sums[paths[row["node"]]][place] += round(amount)
    return {path: Figures(*amounts) for path, amounts in sums.items()}
