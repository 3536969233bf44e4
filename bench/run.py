"""Run ldfcore and its peers on the same inputs: python bench/run.py [DATA_FOLDER]."""

import argparse
import os
from pathlib import Path

import harness
import svc

import ldfcore

SUITES = {"svc": svc.cases}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="without it, bundled and generated sets")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--case", nargs="+", help="only cases whose name has one of these words")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    # These would hold the peers' OpenBLAS to old kernels. The measuring processes start later.
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(name, None)
    print(ldfcore.build_info())
    for name in arguments.suite:
        print(f"\n# {name}")
        harness.run_suite(SUITES[name], arguments.data, arguments.case, not arguments.no_peers)


if __name__ == "__main__":
    main()
