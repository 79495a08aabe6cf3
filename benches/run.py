"""Reruns the benchmarks, and prints one JSON line for each figure: python benches/run.py [NAME]...

It needs ../shared, GNU time, wrk, and `pip install hassil rapidfuzz scikit-learn python-crfsuite`.
Set SAYSO_BENCH_DIR to keep the projects and the differences from hassil.
"""

import os
import subprocess
import sys

import corpora
import differential
import features
import feng
import names
import serving
import wang
from support import ROOT

import grammars

BENCHMARKS = {
    "grammars": [grammars.languages, grammars.many_names, grammars.demo],
    "blind": [grammars.blind],
    "differential": [differential.run],
    "names": [names.misspelt, names.heard, names.million],
    "ten-million": [names.ten_million],
    "peer": [corpora.beside_peer],
    "accuracy": [corpora.accuracy],
    "catalogs": [corpora.with_catalogs],
    "ambiguous": [wang.ambiguous, wang.late_names],
    "wang": [wang.table],
    "feng": [feng.recognisers, feng.learning_curve],
    "serving": [serving.load],
    "features": [features.run],
    "many-examples": [features.many_examples],
}

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(BENCHMARKS):
        sys.exit(f"{__doc__}\nThe names are: {', '.join(BENCHMARKS)}")
    if "SAYSO" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    for name in sys.argv[1:] or BENCHMARKS:
        for benchmark in BENCHMARKS[name]:
            benchmark()
