#!/usr/bin/env bash
# install.sh PYTHON SOURCE... installs each source, a wheel or a git URL, in a new environment outside the checkout,
# and runs a study there from Python and from the command. The dependencies and pip are those of PYTHON.
set -euo pipefail
python=$1
shift
unset LVQGPU_BINARY PYTHONPATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for source in "$@"; do
  home=$(mktemp -d "$scratch/an environment.XXXXXX")
  "$python" -m venv --system-site-packages --without-pip "$home"
  "$home/bin/python" -m pip install --quiet --no-index --no-build-isolation --no-cache-dir "$source"
  (
    cd "$home"
    # As in a notebook's kernel, the environment is not on the path.
    bin/python - <<'END'
import sys
from importlib.resources import files

import lvqgpu

assert lvqgpu.__file__.startswith(sys.prefix) and (files(lvqgpu) / "py.typed").is_file()
study = lvqgpu.study(*lvqgpu.read("example:wbc"), model=["glvq", "gmlvq"], folds=3)
assert study.headline["test_accuracy"]["mean"] > 0.9
study.model.save("model.lvq")
END
    PATH=$home/bin lvqgpu study example:wbc --folds 3 2>&1 | grep '^test accuracy 9'
    PATH=$home/bin lvqgpu predict model.lvq example:wbc >/dev/null
  )
  echo "installed and ran $source"
done
