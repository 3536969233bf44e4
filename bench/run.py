"""Run ldfcore and its peers on the same inputs: python bench/run.py [DATA_FOLDER]."""

import argparse
import os
from pathlib import Path

# These would hold the peers' OpenBLAS to old kernels, and are read when NumPy loads.
for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(variable, None)

import discriminant
import harness
import ldfcore
import linear_svm
import selection
import separation
import svc
import sweep

SUITES = {
    "svc": svc.cases,
    "svc-large": svc.large,
    "lda": discriminant.lda,
    "lda-shrinkage": discriminant.lda_shrinkage,
    "lda-floor": discriminant.lda_floor,
    "lda-use": discriminant.lda_use,
    "mse": discriminant.mse,
    "mse-loo": discriminant.mse_leave_one_out,
    "perceptron": separation.perceptron,
    "lp": separation.lp,
    "linear-svm": linear_svm.cases,
    "linear-svm-growth": linear_svm.growth,
    "grid": selection.grid,
    "grid-of-ours": selection.grid_of_ours,
    "probability": selection.probability,
    "nystroem": selection.nystroem,
    "sweep": sweep.cases,
    "kernel-rate": svc.kernel_rate,
    "size": sweep.sizes,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="without it, bundled and generated sets")
    parser.add_argument("--suite", nargs="+", choices=SUITES, default=list(SUITES))
    parser.add_argument("--case", nargs="+", help="only cases whose name has one of these words")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    print(ldfcore.build_info())
    for name in arguments.suite:
        print(f"\n# {name}")
        harness.run_suite(SUITES[name], arguments.data, arguments.case, not arguments.no_peers)


if __name__ == "__main__":
    main()
