"""A plain Legate script: it fills a store, doubles it in a task, and prints the sum."""

import numpy
from legate.core import get_legate_runtime, types
from legate.core.task import InputStore, OutputStore, task


@task
def double(source: InputStore, target: OutputStore) -> None:
    numpy.asarray(target)[:] = 2 * numpy.asarray(source)


runtime = get_legate_runtime()
first, second = (runtime.create_store(types.int64, (1 << 10,)) for _ in range(2))
runtime.issue_fill(first, 3)
double(first, second)
total = numpy.asarray(second.get_physical_store().get_inline_allocation()).sum()
print(f"sum {total} on {runtime.node_count}\n", end="", flush=True)
