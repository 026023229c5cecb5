import re
from pathlib import Path

import pytest

import lvqgpu

ROOT = Path(__file__).parents[2]


@pytest.mark.filterwarnings("ignore::lvqgpu.LVQWarning")
@pytest.mark.parametrize(("page", "least"), [("README.md", 1), ("docs/python.md", 7), ("docs/migrating.md", 4)])
def test_a_pages_examples_run_in_order(page, least):
    """X and y stand in for the reader's own samples. Only sklvq's code is left out."""
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    ours = [block for block in blocks if not block.startswith("# sklvq")]
    assert len(ours) >= least
    X, y, _ = lvqgpu.read("example:pima")
    names = {"X": X[:200], "y": y[:200]}
    for block in ours:
        exec(compile(block, page, "exec"), names)


def test_the_reference_has_every_public_name():
    reference = (ROOT / "docs/python.md").read_text(encoding="utf-8")
    model = lvqgpu.LVQClassifier(model="glvq").fit(*lvqgpu.read("example:pima"))
    own = [*lvqgpu.__all__, *vars(lvqgpu.LVQClassifier), *vars(model)]
    settings = vars(lvqgpu._settings.Settings)
    names = [name for name in own if not name.startswith(("_", "set_")) and name not in settings]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", reference)] == []
