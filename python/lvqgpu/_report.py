"""Results that show as a page."""

import html
from dataclasses import dataclass
from typing import Any

from ._options import StrPath, absolute
from ._worker import call


@dataclass(frozen=True, repr=False)
class Report:
    """One HTML page that needs no other file. As a cell's result it shows inline in Jupyter."""

    html: str

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the page. Only with `force` does it replace a file that is no report."""
        call("save-page", {"path": absolute(path), "force": bool(force)}, {"page": self.html.encode()})

    def __repr__(self) -> str:
        return "<lvqgpu.Report: save(path) writes the page>"

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and script apart from the notebook's.
        return (
            f'<iframe title="lvqgpu report" sandbox="allow-scripts allow-downloads" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 720px; border: 0; resize: vertical; background: white"></iframe>'
        )


@dataclass(frozen=True, repr=False)
class Evaluation:
    """A model's test. Printing it gives the command's text, and as a cell's result it shows its report in Jupyter."""

    results: dict[str, Any]
    """What `lvqgpu eval --json` prints."""
    report: Report
    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return self.report._repr_html_()
