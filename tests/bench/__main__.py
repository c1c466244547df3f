"""The benchmarks of docs/performance.md. Each gets a new installation. They need a quiet Linux machine."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path

from tests.bench.engine import cost, in_flight, isolation, latency, memory, slow_calls, throughput
from tests.bench.rig import rig_in
from tests.bench.scale import crowded, pages, reading
from tests.bench.shapes import beside_a_list, branches, callbacks, lists, waiting
from tests.bench.statements import statements
from tests.bench.upgrade import upgrade

OF_THE_ENGINE = (throughput, cost, latency, slow_calls, in_flight, isolation, memory)
OF_SHAPES = (branches, lists, callbacks, beside_a_list, waiting)
BENCHMARKS = {
    each.__name__: each for each in (*OF_THE_ENGINE, *OF_SHAPES, pages, crowded, reading, statements, upgrade)
}

parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of: {', '.join(BENCHMARKS)} (default: all)")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the long histories here for next time")
parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="another version, for `cost` to compare")
options = parser.parse_args()
BENCHMARKS["cost"] = partial(cost, checkout=options.against and options.against.resolve())
if unknown := set(options.names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark named {', '.join(unknown)}")

with tempfile.TemporaryDirectory(prefix="sagaops-bench-") as scratch:
    for name in options.names or BENCHMARKS:
        print(f"\n== {name} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
        with tempfile.TemporaryDirectory(dir=options.keep or scratch) as folder, rig_in(folder) as rig:
            for line in BENCHMARKS[name](rig):
                print(line, flush=True)
