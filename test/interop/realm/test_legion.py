"""A Legion program, and our export beside the profile that Legion itself wrote of it."""

import gzip
import os
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from legion import COMPLAINTS, Profile, program

from interop import BUILD, RSCOPE, export, report, run

CELLS = 1 << 16
SUM = f"sum {CELLS * (CELLS - 1) // 2}\n"


class BesideLegion(Profile):
    # Legion's logs alone earn that one, as the ranks' clocks start a little apart.
    complaints = tuple(each for each in COMPLAINTS if each != "timing skew")


@dataclass
class Job:
    logs: Path
    pattern: Path
    reader: str
    printed: str

    def legions(self, node: int) -> Path:
        return Path(str(self.pattern).replace("%", str(node)))


def run_both(realm, directory: Path, ranks: int, level: str) -> Job:
    logs, pattern = directory / "logs", directory / "prof_%.gz"
    # Without a utility processor, the older Legion's own profiler can crash.
    words = ("-ll:util", 1, "-lg:prof", ranks, "-lg:prof_logfile", pattern)
    done = realm.profile(logs, ranks, "legion", *words, flags=(f"-prof={level}",))
    return Job(logs, pattern, realm.reader, done.stdout)


@pytest.fixture(scope="module")
def pair(realm, tmp_path_factory):
    return run_both(realm, tmp_path_factory.mktemp("pair"), 2, "trace")


@pytest.fixture(scope="module")
def single(realm, tmp_path_factory):
    return run_both(realm, tmp_path_factory.mktemp("single"), 1, "binned")


@pytest.fixture(scope="module")
def both(pair, tmp_path_factory):
    directory = tmp_path_factory.mktemp("both")
    return BesideLegion(pair.reader, directory, pair.logs, "--beside", pair.pattern)


def refusal(job, logs, output, *words):
    command = [RSCOPE, "export", job.logs, "--to", "legion-prof", "-o", output, "--beside", logs]
    done = subprocess.run([*command, *words], capture_output=True, text=True, timeout=300)
    assert done.returncode != 0
    return done.stderr


def contents(path):
    data = path.read_bytes()
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def test_the_program_is_measured_and_unchanged(pair, single):
    for job, ranks in ((single, 1), (pair, 2)):
        assert SUM in job.printed
        found = report(job.logs)
        assert found["run"]["complete"]
        assert [node["busy_ns"] > 0 for node in found["bgwork"]["nodes"]] == [True] * ranks


def test_flags_are_taken_from_a_legion_programs_command_line(realm, tmp_path):
    preload = ("env", f"LD_PRELOAD={BUILD / 'lib/librscope-attach.so'}")
    plain = realm.run(1, "legion", "mine")
    done = realm.run(1, "legion", "-prof=summary", "mine", "-prof:dir", tmp_path, before=preload)
    assert SUM in plain.stdout
    assert "word mine\n" in plain.stdout
    assert done.stdout == plain.stdout
    assert report(tmp_path)["run"]["levels"]["bgwork"] == "summary"


def test_one_reading_has_legions_tasks_and_our_workers(pair, both):
    assert both.statistics["fill piece"].count == 4
    assert {box.node for box in both.boxes("fill piece", panel="cpu")} == {0, 1}
    kinds = {kind["name"]: kind for kind in report(pair.logs)["bgwork"]["kinds"]}
    for name in ("memcpy channel", "activemsg handler"):
        assert both.statistics[name].count == kinds[name]["count"]
    assert {box.node for box in both.boxes("activemsg handler", panel="io")} == {0, 1}


def test_legions_copies_are_where_our_workers_ran_them(both):
    copies = [box for box in both.boxes(panel="chan") if box.title.startswith("Copy")]
    runs = [box for box in both.boxes(panel="io") if box.name.endswith(" channel")]
    assert copies
    for copy in copies:
        assert [work for work in runs if copy.start <= work.stop and work.start <= copy.stop]


def test_legions_files_are_copied_and_left_alone(pair, tmp_path):
    before = pair.legions(1).read_bytes(), pair.legions(1).stat().st_mtime_ns
    out = export(
        "legion-prof", tmp_path / "out", pair.logs, "--beside", pair.pattern.parent, "--nodes", 1
    )
    assert sorted(path.name for path in out.iterdir()) == ["node-1.gz", "node-1.legion.gz"]
    assert (out / "node-1.legion.gz").read_bytes() == before[0]
    assert (pair.legions(1).read_bytes(), pair.legions(1).stat().st_mtime_ns) == before


def test_the_default_level_gives_sums_beside_legions_tasks(single, tmp_path):
    profile = BesideLegion(single.reader, tmp_path, single.logs, "--beside", single.legions(0))
    assert len(profile.boxes("fill piece")) == 4
    assert profile.boxes("worker busy (a sum, not one item)", panel="io")


def test_logs_of_another_run_are_refused(pair, single, tmp_path):
    assert "is of a run on 1 node, and this run has 2" in refusal(
        pair, single.pattern, tmp_path / "out"
    )
    data = contents(single.legions(0))
    records = data.index(b"\n\n") + 2
    # After the host's name come its id, the process, and then the record of Realm's zero.
    process = (
        data.index(os.uname().nodename.encode() + b"\0", records) + len(os.uname().nodename) + 9
    )
    for place, form, more, says in (
        (process, "<I", 1, "was process"),
        (process + 8, "<q", -60 * 10**9, "before this one"),
    ):
        other = bytearray(data)
        struct.pack_into(form, other, place, struct.unpack_from(form, data, place)[0] + more)
        (tmp_path / "other").write_bytes(other)
        assert says in refusal(single, tmp_path / "other", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_another_reader_is_refused(single, tmp_path):
    assert f"--version {single.reader}" in refusal(
        single, single.pattern, tmp_path / "out", "--reader", "26.03"
    )


def test_what_is_no_log_of_a_known_version_is_refused(single, tmp_path):
    data = contents(single.legions(0))
    rest = data[data.index(b"\n") :]
    for other, says in (
        (b"FileType: BinaryLegionProf v: 1011" + rest, "has log version 1011, which is unknown"),
        (data[: data.index(b"\n\n") + 9], "is not a whole binary log"),
        (b"", "is not a whole binary log"),
    ):
        (tmp_path / "other").write_bytes(other)
        assert says in refusal(single, tmp_path / "other", tmp_path / "out")
    assert "found no log of Legion's" in refusal(single, single.logs, tmp_path / "out")


def test_force_does_not_replace_legions_logs(single, tmp_path):
    (tmp_path / "node-0.gz").write_bytes(single.legions(0).read_bytes())
    assert "would replace" in refusal(single, tmp_path / "node-%.gz", tmp_path, "--force")
    assert (tmp_path / "node-0.gz").read_bytes() == single.legions(0).read_bytes()


def test_view_gives_the_reader_both_profiles(single, tmp_path):
    """The real reader prints its statistics, in place of opening a window."""
    reader = tmp_path / "legion_prof"
    reader.write_text(
        '#!/bin/sh\n[ "$1" = view ] && shift && set -- statistics "$@"\nexec "$REAL" "$@"\n'
    )
    reader.chmod(0o755)
    found = {
        "DISPLAY": "unused",
        "PATH": f"{tmp_path}:{os.environ['PATH']}",
        "REAL": str(program(single.reader)),
    }
    shown = run(RSCOPE, "view", single.logs, "--beside", single.pattern, env=os.environ | found)
    assert "fill piece" in shown.stdout
    assert "worker busy" in shown.stdout


def test_our_messages_are_beside_legions_tasks(pair, both):
    kinds = {kind["name"]: kind for kind in report(pair.logs)["network"]["kinds"]}
    spawns = kinds["SpawnTaskMessage"]["handled"]["messages"]
    assert both.statistics["message: SpawnTaskMessage"].count == spawns > 0
