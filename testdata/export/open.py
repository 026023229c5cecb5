"""Opens exported files as their users would, and prints what they hold as JSON.

An .npz file gives its arrays. An .onnx file gives its outputs for the samples in the
.npy file of the same name. Values are printed as text, since JSON has no NaN.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime


def arrays(path: Path) -> dict[str, Any]:
    if path.suffix == ".npz":
        return dict(np.load(path, allow_pickle=False))
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    results = session.run(None, {"features": np.load(path.with_suffix(".npy"))})
    return {o.name: r for o, r in zip(session.get_outputs(), results, strict=True)}


def describe(array: Any) -> dict[str, Any]:
    return {"shape": array.shape, "values": [str(v) for v in array.ravel().tolist()]}


if __name__ == "__main__":
    onnxruntime.disable_telemetry_events()
    files = [arrays(Path(name)) for name in sys.argv[1:]]
    json.dump([{k: describe(v) for k, v in f.items()} for f in files], sys.stdout)
