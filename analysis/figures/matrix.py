"""Attacks against defences, side by side with what they cost."""

from pathlib import Path

import pandas as pd
import seaborn as sns

from ...core.run_folder import FIGURES, note_drawn
from ..sources import words_of
from ..sweep import Sweep
from .drawing import describe, literal, new_figure, style


def plot_matrix(table: pd.DataFrame, sweep: Sweep) -> Path:
    """Write `figures/matrix.png` in the sweep's folder. `table` is as in its `matrix.csv`."""
    metric = sweep.headline
    scale = "cividis_r" if metric in sweep.lower_is_better else "cividis"
    panels = [(metric, words_of(sweep).axis(metric), "Means over seeds. Darker is worse.", scale)]
    costs = [
        ("operator_spent", "Operator's cost", "Rewards, fees and audits", "Blues"),
        ("attacker_spent", "Attacker's cost", "Accounts", "Oranges"),
        ("honest_banned", "Honest accounts banned", "The cost to the crowd", "Purples"),
    ]
    panels += [panel for panel in costs if table[panel[0]].any()]
    attacks, defences = table["attack"].unique(), table["defence"].unique()
    columns, rows = min(len(panels), 2), (len(panels) + 1) // 2
    size = 2.8 + columns * max(0.5 * len(attacks), 3), 1.2 + rows * (0.7 + 0.33 * len(defences))
    path = sweep.path / FIGURES / "matrix.png"
    path.parent.mkdir(exist_ok=True)
    with style():
        figure = new_figure(size)
        figure.set_layout_engine("constrained", h_pad=0.12, w_pad=0.08)
        for place, (column, title, note, colours) in enumerate(panels):
            ax = figure.add_subplot(rows, columns, place + 1)
            cells = table.pivot(index="defence", columns="attack", values=column)
            sns.heatmap(
                cells.loc[defences, attacks], ax=ax, cmap=colours, cbar=False, linewidths=1.5,
                annot=True, annot_kws={"size": "small"},
                fmt=".2f" if column == metric or 0 < table[column].max() < 2 else ",.0f",
                xticklabels=[literal(name, 24) for name in attacks],
                yticklabels=[literal(name, 40) for name in defences],
            )  # fmt: skip
            ax.set_xticklabels(
                ax.get_xticklabels(), rotation=35, ha="right", rotation_mode="anchor"
            )
            ax.tick_params(axis="y", rotation=0, labelleft=place % columns == 0)
            ax.tick_params(axis="x", labelbottom=place + columns >= len(panels))
            ax.grid(False)
            describe(ax, title, note)
        figure.savefig(path, dpi=120)
    note_drawn(sweep.path, path)
    return path
