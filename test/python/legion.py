"""Runs a legion_prof, and decodes what it gives back."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import cbor2
import zstandard

import interop

PUBLISHED = (interop.ROOT / "test/interop/legion-prof/readers").read_text().split()
READERS = PUBLISHED if os.environ.get("LEGION_READERS") == "all" else PUBLISHED[-1:]
COMPLAINTS = ("event graph data was not present", "timing skew", "detected a cycle", "panicked")


def program(reader: str) -> Path:
    return interop.CACHE / f"legion_prof-{reader}/bin/legion_prof"


@dataclass
class Statistic:
    count: int
    total_ns: float
    running_ns: float


@dataclass
class Box:
    """The viewer draws a task as a stretch for each time that it ran, waited or was ready."""

    node: int
    panel: str
    row: str
    title: str
    start: int
    stop: int
    stretches: list[dict[str, Any]] = field(default_factory=list)

    @property
    def name(self) -> str:
        return re.sub(r" <\d+>$", "", self.title)

    @property
    def fields(self) -> dict[str, Any]:
        return next(each for each in self.stretches if "Waiting" not in each)

    @property
    def waits(self) -> list[dict[str, Any]]:
        return [each for each in self.stretches if "Waiting" in each]


@dataclass
class Link:
    title: str
    uid: int


def decode(path: Path) -> Any:
    with zstandard.open(path) as file:
        return cbor2.loads(file.read())


def value_of(tagged: Any) -> Any:
    if tagged == "Empty":
        return None
    ((tag, value),) = tagged.items()
    if tag == "Interval":
        return value["start"], value["stop"]
    if tag == "ItemLink":
        return Link(value["title"], value["item_uid"])
    return [value_of(each) for each in value] if tag == "Vec" else value


def children(panel: Any) -> Iterator[tuple[int, Any]]:
    for index, child in enumerate(panel["slots"]):
        yield index, next(iter(child.values()))


class Profile:
    """One export, as one reader sees it."""

    complaints: tuple[str, ...] = COMPLAINTS

    def __init__(self, reader: str, directory: Path, *words: interop.Word) -> None:
        self.reader = reader
        self.directory = directory
        logs = interop.export("legion-prof", directory / "logs", *words, "--reader", reader)
        self.files = sorted(logs.iterdir())

    def read(self, *words: interop.Word) -> str:
        done = interop.run(program(self.reader), *words, *self.files)
        said = done.stdout + done.stderr
        assert not [complaint for complaint in self.complaints if complaint in said], said
        return done.stdout

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        blocks = re.findall(
            r"^ +(?:Task (.*) Variant \1|Meta-Task (.*))\n +Invocations: (\d+)\n"
            r" +Total time: (\S+) us\n +Running time: (\S+) us",
            self.read("statistics"),
            re.MULTILINE,
        )
        return {
            task or meta: Statistic(int(count), float(total) * 1000, float(running) * 1000)
            for task, meta, count, total, running in blocks
        }

    @cached_property
    def archive(self) -> Path:
        """With one level, its one tile holds every box in full."""
        archive = self.directory / "archive"
        self.read("archive", "-o", archive, "--levels", 1, "--zstd-compression", 1)
        return archive

    @cached_property
    def info(self) -> Any:
        return decode(self.archive / "info")

    def panels(self) -> Iterator[tuple[int, str, Any]]:
        """Each node's number, and the id and description of each of its panels."""
        for i, node in children(self.info["entry_info"]["Panel"]):
            for j, panel in children(node):
                if node["short_name"] != "all":
                    yield int(node["short_name"][1:]), f"{i}_{j}", panel

    def tiles(self, sort: str, entry: str) -> list[Any]:
        return [decode(path)["data"] for path in (self.archive / sort / entry).iterdir()]

    @cached_property
    def by_uid(self) -> dict[int, Box]:
        names = self.info["field_schema"]["field_names"]
        boxes: dict[int, Box] = {}
        for node, entry, panel in self.panels():
            for k, row in children(panel):
                place = node, panel["short_name"], row["long_name"]
                tiles = self.tiles("slot_meta_tile", f"{entry}_{k}")
                for item in (item for tile in tiles for level in tile["items"] for item in level):
                    span = item["original_interval"]
                    box = Box(*place, item["title"], span["start"], span["stop"])
                    box = boxes.setdefault(item["item_uid"], box)
                    fields = {names[each[0]]: value_of(each[1]) for each in item["fields"]}
                    # A channel between two nodes is listed under both.
                    if box.node == node:
                        box.stretches.append(fields)
        return boxes

    def boxes(self, name: str | None = None, **wanted: Any) -> list[Box]:
        """Those with that name and those members, in order of time."""
        wanted.update({"name": name} if name is not None else {})
        found = [
            box
            for box in self.by_uid.values()
            if all(getattr(box, member) == value for member, value in wanted.items())
        ]
        return sorted(found, key=lambda box: (box.start, box.node))

    def follow(self, link: Link) -> Box:
        return self.by_uid[link.uid]

    def graph(self, node: int, name: str) -> list[tuple[int, float]]:
        (entry,) = [e for n, e, panel in self.panels() if (n, panel["short_name"]) == (node, name)]
        (tile,) = self.tiles("summary_tile", f"{entry}_-1")
        return [(point["time"], point["util"]) for point in tile["utilization"]]
