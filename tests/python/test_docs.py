"""The examples, and the Python in the manual."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```python" in page.read_text()
]


def run(script, folder):
    result = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env=os.environ | {"MPLBACKEND": "Agg"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "ConvergenceWarning" not in result.stderr
    return result.stdout


@pytest.mark.parametrize("name", ["digits", "csv_pipeline"])
def test_examples_reach_their_accuracy(name, tmp_path):
    assert float(run(ROOT / "examples" / f"{name}.py", tmp_path).split()[-1]) > 0.9


def test_the_tour_draws_its_figure(tmp_path):
    assert "VC dimension 3" in run(ROOT / "examples" / "tour.py", tmp_path)
    assert (tmp_path / "tour.png").stat().st_size > 10_000


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_code_of_each_page_runs(page, tmp_path):
    script = tmp_path / "page.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)))
    run(script, tmp_path)
