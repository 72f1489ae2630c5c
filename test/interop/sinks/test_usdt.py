"""Real tracers watch the static probes of a process that the test starts."""

import subprocess
from pathlib import Path

import pytest

from interop import BUILD, LIMIT_SECONDS

PROGRAM = BUILD / "test/sinks-every_probe"
LIBRARY = BUILD / "lib/librscope.so"

# After its name, how to read each probe: K is a kind and the table of names, S a text, N a number.
PROBES = {
    "item_begin": "KS",
    "item_step": "KS",
    "item_pause": "KS",
    "item_resume": "KS",
    "item_end": "KSN",
    "sleep": "S",
    "wake": "S",
    "region_begin": "K",
    "region_end": "K",
    "message_queued": "KNN",
    "message_handled": "KNNN",
    "barrier_trigger": "NNN",
    "barrier_notified": "NN",
}

EXPECTED = f"""\
message_queued ping?[2J 7 4321
wake clerk
item_begin mail clerk
item_pause mail clerk
item_resume mail clerk
item_step ping?[2J clerk
message_handled ping?[2J 7 4321 555
item_end mail clerk 1
item_begin mail clerk
item_end mail clerk 0
sleep clerk
region_begin phase
region_end phase
barrier_trigger {0x2000080000000000} 1 1
barrier_notified {0x2000080000000001} 9""".splitlines()


def printf_arguments(probe: str, argument: str, text: str) -> str:
    """`argument` and `text` are the tracer's patterns for the Nth argument, and for a string."""
    numbered = (argument.format(number) for number in range(6))
    formats, values = ["fired", probe], []
    for sort in PROBES[probe]:
        value = next(numbered)
        if sort == "K":
            value = f"{next(numbered)} + 64 * {value}"
        formats.append("%lu" if sort == "N" else "%s")
        values.append(value if sort == "N" else text.format(value))
    return f'"{" ".join(formats)}\\n", {", ".join(values)}'


def fired(output: str) -> list[str]:
    return [line[6:] for line in output.splitlines() if line.startswith("fired ")]


@pytest.fixture(params=[[], ["-prof"]], ids=["without-prof", "with-prof"])
def flags(request: pytest.FixtureRequest, tmp_path: Path, monkeypatch) -> list[str]:
    monkeypatch.chdir(tmp_path)
    return request.param


def test_gdb_sees_each_probe_with_its_arguments(flags):
    script = ["set startup-with-shell off", "break main", "run"]
    for probe in PROBES:
        shown = printf_arguments(probe, "$_probe_arg{}", "(char *)({})")
        script += [f"break -probe-stap rscope:{probe}", "commands", "silent"]
        script += [f"printf {shown}", "continue", "end"]
    Path("script").write_text("\n".join([*script, "continue", ""]))
    offline = "-iex", "set debuginfod enabled off"
    command = ["gdb", "-batch", "-nx", *offline, "-x", "script", "--args", PROGRAM, *flags]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=LIMIT_SECONDS
    )
    if "ptrace: " in done.stderr:
        pytest.skip(f"gdb may not trace here: {done.stderr.strip()}")
    assert fired(done.stdout) == EXPECTED, done.stdout + done.stderr


def under_bpftrace(clauses: str, flags: list[str]) -> tuple[bool, str]:
    """Whether it attached, and all that it said. It prints only once every probe is in place."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    limit = "timeout", "--kill-after=10", str(LIMIT_SECONDS)
    with subprocess.Popen([PROGRAM, *flags], **pipes) as traced:
        assert traced.stdout.readline() == "ready\n"
        script = clauses + ' interval:ms:100 { printf("attached\\n"); }'
        command = [*limit, "bpftrace", "-B", "line", "-p", str(traced.pid), "-e", script]
        with subprocess.Popen(command, stderr=subprocess.STDOUT, **pipes) as tracer:
            said = ""
            while (line := tracer.stdout.readline()) not in ("", "attached\n"):
                said += line
            traced.stdin.close()
            assert traced.wait() == 0
            return line != "", said + tracer.stdout.read()


@pytest.fixture(scope="module")
def bpftrace_works() -> None:
    """It is tried on a plain function, so that a fault in the static probes is no skip."""
    attached, said = under_bpftrace(
        f'uprobe:{LIBRARY}:rsc_probe_wake {{ printf("fired !\\n"); }}', []
    )
    if not attached or fired(said) != ["!"]:
        pytest.skip(f"bpftrace cannot trace here: {said.strip()}")


def test_bpftrace_sees_each_probe_with_its_arguments(bpftrace_works, flags):
    shown = {probe: printf_arguments(probe, "arg{}", "str({})") for probe in PROBES}
    clauses = (f"usdt:{LIBRARY}:rscope:{probe} {{ printf({shown[probe]}); }}" for probe in PROBES)
    _, said = under_bpftrace(" ".join(clauses), flags)
    assert sorted(fired(said)) == sorted(EXPECTED), said  # each core has a buffer of its own
