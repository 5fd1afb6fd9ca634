"""Attacks against defences, side by side with what they cost."""

from io import BytesIO
from pathlib import Path

import pandas as pd

from ...core.outputs import Folder
from ...core.run_folder import FIGURES
from ..chart import HeatMap
from ..sources import words_of
from ..sweep import Sweep
from .charts import draw
from .drawing import new_figure, style

_COSTS = [
    ("operator_spent", "Operator's cost", "Rewards, fees and audits", "Blues"),
    ("attacker_spent", "Attacker's cost", "Accounts", "Oranges"),
    ("honest_banned", "Honest accounts banned", "The cost to the crowd", "Purples"),
]


def plot_matrix(table: pd.DataFrame, sweep: Sweep) -> Path:
    """Write `figures/matrix.png` in the sweep's folder. `table` is as in its `matrix.csv`."""
    metric = sweep.headline
    scale = "cividis_r" if metric in sweep.lower_is_better else "cividis"
    panels = [(metric, words_of(sweep).axis(metric), "Means over seeds. Darker is worse.", scale)]
    panels += [panel for panel in _COSTS if table[panel[0]].any()]
    attacks, defences = table["attack"].unique(), table["defence"].unique()
    columns, rows = min(len(panels), 2), (len(panels) + 1) // 2
    size = 2.8 + columns * max(0.5 * len(attacks), 3), 1.2 + rows * (0.7 + 0.33 * len(defences))
    with style():
        figure = new_figure(size)
        for place, (column, title, note, colours) in enumerate(panels):
            cells = table.pivot(index="defence", columns="attack", values=column)
            cells = cells.loc[defences, attacks].rename_axis(index=None, columns=None)
            ax = figure.add_subplot(rows, columns, place + 1)
            draw(HeatMap(title, cells, note, colours=colours), ax)
            ax.tick_params(
                labelleft=not place % columns, labelbottom=place + columns >= len(panels)
            )
        figure.savefig(content := BytesIO(), format="png", dpi=120)
    Folder(sweep.path).write(name := f"{FIGURES}/matrix.png", content.getvalue())
    return sweep.path / name
