"""What every kind of report has: the facts of its run, and the ways out of it."""

import base64
import json
from typing import TYPE_CHECKING, Any, Literal

from bineval import _options, _tables
from bineval._figures import JoinCounts, Run, TableVersion
from bineval._keywords import FilePath, StorageOptions
from bineval._native import Answer

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl
    import pyarrow as pa


class Head:
    """What reports of every kind say about the run, and how they show and convert themselves."""

    def __init__(self, answer: Answer, fields: dict[str, Any]) -> None:
        self._answer = answer
        self.run: Run = fields["run"]
        self.backend: Literal["cpu", "gpu"] = fields["backend"]
        self.method: Literal["exact", "binned"] = fields["method"]
        self.tables: list[TableVersion] = fields.get("tables", [])
        self.rows: int = fields["rows"]
        self.rows_dropped: int = fields["rows_dropped"]
        self.join: JoinCounts | None = fields.get("join")
        self.cells: Literal["rows", "weight"] = fields["cells"]
        self.slices_hidden: int | None = fields.get("slices_hidden")
        self.ci: float | None = fields.get("ci")
        self.unit: Literal["row", "cluster"] | None = fields.get("unit")
        self.cluster: str | None = fields.get("cluster")
        self.passed: bool | None = fields.get("passed")

    def to_dict(self) -> dict[str, Any]:
        """The report in the JSON that the command prints. As there, an infinity is the text "inf" or "-inf"."""
        return dict(json.loads(self._answer.command_json()))

    def to_flat_dict(self) -> dict[str, float]:
        """Every finite number under a key such as "pctr.country-de.roc_auc", for a tracker such as MLflow."""
        return dict(json.loads(self._answer.flat_json()))

    def to_arrow(self) -> "pa.Table":
        """A row for each score and slice, or for each point of a curve, with the columns of the command's CSV.

        The column `slice` names the slicing, and is null only for the whole population.
        """
        return _tables.to_arrow(self._answer.columns())

    def to_pandas(self) -> "pd.DataFrame":
        """The table of `to_arrow`, without the need for pyarrow. An undefined float is NaN."""
        return _tables.to_pandas(self._answer.columns())

    def to_polars(self) -> "pl.DataFrame":
        """The table of `to_arrow`, without the need for pyarrow."""
        return _tables.to_polars(self._answer.columns())

    def save(self, path: FilePath, *, storage_options: StorageOptions | None = None) -> None:
        """Writes the file that `output=path` would have, in the format of its ending, whole or not at all.

        It replaces only an earlier report, and never an input.
        """
        _options.request({"storage_options": storage_options}).save_report(self._answer, path)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._answer,)

    def __repr__(self) -> str:
        return self._answer.text().rstrip()

    def _repr_html_(self) -> str:
        return self._pictures(pixels=400) + self._answer.html()

    def _pictures(self, pixels: int) -> str:
        # As an image, an SVG can run no script and fetch nothing, and its text is no formula to the notebook.
        sources = (base64.b64encode(svg.encode()).decode() for svg in self._answer.pictures())
        style = f"width:{pixels}px;max-width:100%;display:inline;vertical-align:top"
        images = (
            f'<img alt="A plot" style="{style}" src="data:image/svg+xml;base64,{svg}">' for svg in sources
        )
        return f"<div>{''.join(images)}</div>"
