"""The bar chart of the performance page."""

from pathlib import Path

from matplotlib.figure import Figure


def draw(speeds: dict[str, dict[str, float]], title: str, path: Path) -> None:
    """`speeds` has the rows a second of each tool, for each shape."""
    figure = Figure(figsize=(8, 3), layout="constrained")
    figure.suptitle(title)
    figure.supxlabel("Million rows a second", fontsize="medium")
    first, *others = speeds.values()
    tools = sorted(set(first).intersection(*others), key=first.__getitem__)
    colours = ["tab:blue" if tool == "bineval" else "darkgray" for tool in tools]
    panels = figure.subplots(ncols=len(speeds), sharex=True, sharey=True, squeeze=False)[0]
    for panel, (shape, speed) in zip(panels, speeds.items(), strict=True):
        bars = panel.barh(tools, [speed[tool] / 1e6 for tool in tools], color=colours)
        panel.bar_label(bars, fmt="%.3g", padding=3)
        panel.set_title(shape, fontsize="medium")
        panel.margins(x=0.12)
        panel.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, metadata={"Date": None})
