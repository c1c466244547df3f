"""The benchmarks of docs/performance.md. Each gets a new installation. They need a quiet Linux machine."""

import argparse
import os
import tempfile

from tests.bench.engine import isolation, latency, memory, throughput
from tests.bench.rig import rig_in
from tests.bench.scale import scale

BENCHMARKS = {each.__name__: each for each in (throughput, latency, isolation, memory, scale)}

parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
parser.add_argument("names", nargs="*", help=f"any of: {', '.join(BENCHMARKS)} (default: all)")
names = parser.parse_args().names or list(BENCHMARKS)
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"there is no benchmark named {', '.join(unknown)}")

for name in names:
    print(f"\n== {name} ({os.cpu_count()} cores, load {os.getloadavg()[0]:.1f})", flush=True)
    with tempfile.TemporaryDirectory(prefix="sagaops-bench-") as folder, rig_in(folder) as rig:
        for line in BENCHMARKS[name](rig):
            print(line, flush=True)
