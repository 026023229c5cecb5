"""Learning Vector Quantization for spectra and histograms, a whole study at a time.

>>> X, y, groups = lvqgpu.read("example:spectra")
>>> model = lvqgpu.LVQClassifier().fit(X, y, groups=groups)
>>> lvqgpu.study(X, y, groups=groups).summary
"""

from ._classifier import LVQClassifier, Projection, load
from ._errors import DataError, EngineError, LVQWarning, SettingError
from ._program import __version__
from ._read import Data, read
from ._report import Evaluation, Report
from ._start import Start
from ._study import Study, study
from ._worker import close

__all__ = [
    "Data",
    "DataError",
    "EngineError",
    "Evaluation",
    "LVQClassifier",
    "LVQWarning",
    "Projection",
    "Report",
    "SettingError",
    "Start",
    "Study",
    "__version__",
    "close",
    "load",
    "read",
    "study",
]
