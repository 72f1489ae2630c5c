"""Reads a trace twice: with Perfetto's schema, and in its trace processor."""

import os
import subprocess
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet
from perfetto.protos.perfetto.trace.perfetto_trace_pb2 import Trace as TraceMessage
from perfetto.trace_processor.platform import PlatformDelegate
from perfetto.trace_processor.protos import ProtoFactory

from interop import LIMIT_SECONDS

FIRST_PID = 100000
MOST_PACKET_BYTES = 512 * 1024
PROTOS = ProtoFactory(PlatformDelegate())
Rpc = PROTOS.TraceProcessorRpc


def assert_known(message: Message) -> None:
    assert len(UnknownFieldSet(message)) == 0, message
    for described, value in message.ListFields():
        for item in value if described.is_repeated else [value]:
            if described.type == described.TYPE_MESSAGE:
                assert_known(item)
            elif described.type == described.TYPE_STRING:
                assert isinstance(item, str), f"{item} is not UTF-8"


def packets_of(data: bytes) -> Iterator[Any]:
    for packet in TraceMessage.FromString(data).packet:
        assert packet.ByteSize() < MOST_PACKET_BYTES
        if packet.HasField("compressed_packets"):
            yield from packets_of(zlib.decompress(packet.compressed_packets))
        else:
            yield packet


def cells_of(batch: Any) -> Iterator[Any]:
    values = {
        batch.CELL_NULL: iter(lambda: None, 0),
        batch.CELL_VARINT: iter(batch.varint_cells),
        batch.CELL_FLOAT64: iter(batch.float64_cells),
        batch.CELL_STRING: iter(batch.string_cells.split("\0")),
    }
    return (next(values[kind]) for kind in batch.cells)


def query(path: Path, *statements: str) -> list[list[tuple]]:
    """The rows of each statement."""
    requests = PROTOS.TraceProcessorRpcStream()
    requests.msg.add(request=Rpc.TPM_APPEND_TRACE_DATA, append_trace_data=path.read_bytes())
    requests.msg.add(request=Rpc.TPM_FINALIZE_TRACE_DATA)
    for statement in statements:
        requests.msg.add(request=Rpc.TPM_QUERY_STREAMING).query_args.sql_query = statement
    done = subprocess.run(
        ["node", Path(__file__).with_name("engine.cjs"), os.environ["PERFETTO_ENGINE"]],
        input=requests.SerializeToString(),
        capture_output=True,
        timeout=LIMIT_SECONDS,
    )
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-2000:]
    results, cells, width = [], [], 0
    for reply in PROTOS.TraceProcessorRpcStream.FromString(done.stdout).msg:
        assert reply.fatal_error + reply.append_result.error + reply.query_result.error == ""
        width = len(reply.query_result.column_names) or width
        for batch in reply.query_result.batch:
            cells += cells_of(batch)
            if batch.is_last_batch:
                results.append([tuple(cells[i : i + width]) for i in range(0, len(cells), width)])
                cells = []
    assert len(results) == len(statements)
    return results


@dataclass(eq=False)
class Slice:
    node: int | None
    track: str
    category: str
    name: str
    start: int
    end: int
    args: dict[str, Any]
    parent: "Slice | None" = field(repr=False)
    causes: list["Slice"] = field(default_factory=list, repr=False)

    def cause(self, category: str) -> "Slice":
        """The tail of its one arrow from that category."""
        (found,) = [cause for cause in self.causes if cause.category == category]
        return found


SLICES = f"""
    select slice.id, pid - {FIRST_PID}, coalesce(thread.name, track.name), category, slice.name,
           ts, ts + dur, slice.arg_set_id, slice.parent_id
    from slice join track on track.id = track_id
    left join thread_track on thread_track.id = track_id left join thread using (utid)
    left join process_track on process_track.id = track_id
    left join process on process.upid = coalesce(thread.upid, process_track.upid)
    order by slice.id"""
ARGS = """
    select arg_set_id, substr(key, 7), coalesce(string_value, real_value, int_value) from args
    where key glob 'debug.*'"""
COUNTERS = f"""
    select pid - {FIRST_PID}, track.name, unit, ts, value from counter
    join process_counter_track track on track.id = track_id join process using (upid)
    order by counter.id"""
NODES = f"select pid - {FIRST_PID}, name from process where pid != 0"
COMPLAINTS = """
    select name, value from stats where value != 0 and (severity != 'info'
    or name glob '*skipped*' or name glob 'flow_*' or name glob '*misplaced*')"""


class Trace:
    """What the trace processor has made of a file. Loading checks what holds for every trace."""

    def __init__(self, path: Path):
        slices, args, flows, counters, nodes, bounds, complaints = query(
            path,
            SLICES,
            ARGS,
            "select slice_out, slice_in from flow",
            COUNTERS,
            NODES,
            "select start_ts, end_ts from trace_bounds",
            COMPLAINTS,
        )
        assert complaints == []
        self.nodes = dict(nodes)
        (self.bounds,) = bounds
        self.slices = self._slices_of(slices, args, flows)
        self.counters: dict[tuple[int, str], list[tuple[int, float]]] = {}
        self.units: dict[str, str] = {}
        for node, name, unit, time, value in counters:
            self.counters.setdefault((node, name), []).append((time, value))
            self.units[name] = unit
        self.attributes: dict[str, Any] = {}
        self._check_against(path, len(flows), len(counters))

    @staticmethod
    def _slices_of(rows: list[tuple], args: list[tuple], flows: list[tuple]) -> list[Slice]:
        sets: dict[int, dict[str, Any]] = {}
        for number, key, value in args:
            sets.setdefault(number, {})[key] = value
        slices: dict[int, Slice] = {}
        for number, *columns, arg_set, parent in rows:
            slices[number] = Slice(*columns, sets.get(arg_set, {}), slices.get(parent))
        for tail, head in flows:
            assert slices[tail].start <= slices[head].start
            slices[head].causes.append(slices[tail])
        return list(slices.values())

    def _check_against(self, path: Path, flows: int, samples: int) -> None:
        """The trace processor drops slices and arrows without a word, so count what was written."""
        events = []
        for packet in packets_of(path.read_bytes()):
            assert_known(packet)
            events += [packet.track_event] if packet.HasField("track_event") else []
            for attribute in packet.trace_attributes.attribute:
                is_text = attribute.HasField("string_value")
                value = attribute.string_value if is_text else attribute.long_value
                self.attributes[attribute.key] = value
        assert len(self.slices) == sum(event.type == event.TYPE_SLICE_BEGIN for event in events)
        assert samples == sum(event.type == event.TYPE_COUNTER for event in events)
        tails = {arrow for event in events for arrow in event.flow_ids}
        heads = {arrow for event in events for arrow in event.terminating_flow_ids}
        assert flows == len(tails & heads)
        assert all(self.bounds[0] <= s.start <= s.end <= self.bounds[1] for s in self.slices)

    def all(self, category: str, name: str | None = None, node: int | None = None) -> list[Slice]:
        return [
            found
            for found in self.slices
            if found.category == category
            and name in (None, found.name)
            and node in (None, found.node)
        ]

    def one(self, category: str, name: str | None = None, node: int | None = None) -> Slice:
        (found,) = self.all(category, name, node)
        return found

    @property
    def metadata(self) -> dict[str, Any]:
        return self.one("run").args

    def area(self, node: int, name: str) -> float:
        """Under a counter, in its unit times nanoseconds."""
        samples = self.counters[node, name]
        ends = [time for time, _ in samples[1:]] + [self.bounds[1]]
        return sum(value * (end - time) for (time, value), end in zip(samples, ends, strict=True))
