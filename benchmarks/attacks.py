"""The figures in docs/reference/attacks.md.

python benchmarks/attacks.py [methods] [knowledge] [banning] [arms-race] [--seeds N]

The first two need the Product and PosSent data. `arms-race` draws docs/images/arms-race.png.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from timing import verdict

from crowdproof.core.units import DAY
from crowdproof.scenarios import Simulation, load_scenario

DATASETS = ("product", "possent")
METHODS = (
    "majority_vote", "mv_soft", "mv_hard", "pm", "dawid_skene", "bcc", "kos", "laa_s",
    "one_coin", "ebcc",
)  # fmt: skip
OPTIMIZE = {"strategy": "optimize", "knowledge": "white_box"}


def simulate(scenario, changes=None, seed=1):
    model = Simulation(load_scenario(scenario, changes, seed=seed))
    model.run_to(model.duration)
    return model


def accuracy(dataset, ring, methods, seeds, *, joins="5d", metric="accuracy"):
    """Each method's mean with a ring of 20%, which by default joins when the crowd is done."""
    scenario = {
        "duration": "10d",
        "environment": {
            "kind": "labeling",
            "replay": {"dataset": dataset, "over": "5d"},
            "tasks_per_hit": 20,
        },
        "populations": {"ring": {"intent": "malicious", "size": 0, **ring}},
        "timeline": [{"at": joins, "population": "ring", "set": {"share": 0.2}}],
        "components": {method: {"kind": method, "every": "10d"} for method in methods},
    }
    rows = pd.concat(simulate(scenario, seed=seed).table("metrics") for seed in seeds)
    return rows[rows["metric"] == metric].groupby("component")["value"].mean()


def methods(seeds):
    for dataset in DATASETS:

        def lowest(rings, dataset=dataset):
            return pd.concat([accuracy(dataset, r, METHODS, seeds) for r in rings], axis=1).min(
                axis=1
            )

        table = pd.DataFrame(index=METHODS)
        table["disguise"] = lowest({"disguise": tenths / 10} for tenths in range(9))
        table["shared"] = lowest(
            {"disguise": tenths / 10, "shared_disguise": True} for tenths in range(5, 10)
        )
        for method in METHODS:
            start = time.process_time()
            table.loc[method, "optimize"] = accuracy(dataset, OPTIMIZE, [method], seeds)[method]
            table.loc[method, "seconds"] = (time.process_time() - start) / len(seeds)
        print(dataset, table.round(3), sep="\n")
        row = table.loc["dawid_skene"]
        gap = min(row["disguise"], row["shared"]) - row["optimize"]
        verdict("dawid_skene, best heuristic less optimize", gap, 0.15)
        verdict("seconds a run", row["seconds"], 20, at_most=True)


def knowledge(seeds):
    rings = {
        share: OPTIMIZE | {"knowledge": {"gray_box": share}}
        for share in (1, 0.9, 0.7, 0.5, 0.3, 0.1, 0)
    }
    targeted = OPTIMIZE | {"strategy": {"kind": "optimize", "targets": 0.05}}
    for dataset in DATASETS:
        victim = (["dawid_skene"], seeds)
        row = {share: accuracy(dataset, ring, *victim) for share, ring in rings.items()}
        row["beside the crowd"] = accuracy(dataset, OPTIMIZE, *victim, joins="0s")
        row["on 5% targets"] = accuracy(dataset, targeted, *victim, metric="accuracy_targeted")
        print(dataset, pd.DataFrame(row).round(3).to_string(), sep="\n")


def banning(seeds):
    rows = {}
    for case, changes in load_scenario("banning").sweep.cases.items():
        metrics = pd.concat(simulate("banning", changes, seed).table("metrics") for seed in seeds)
        means = metrics.query("metric == 'accuracy'").groupby("component")["value"].mean()
        last = metrics[metrics["time"] == metrics["time"].max()].groupby("metric")["value"].mean()
        rows[case] = pd.concat([last.reindex(["attacker_registered", "honest_banned"]), means])
    print(pd.DataFrame(rows).T.round(3).to_string())


def arms_race(seeds):
    from crowdproof.analysis import figures

    scenario = load_scenario("arms-race")
    runs = [simulate("arms-race", seed=seed).table("metrics").assign(seed=seed) for seed in seeds]
    metrics = pd.concat(runs)
    values = metrics.pivot(index=["time", "seed"], columns=["metric", "component"], values="value")
    edges = [0, *(entry.at for entry in scenario.timeline), scenario.duration]
    names = ["calm", *(entry.name for entry in scenario.timeline)]
    phase = pd.cut(values.index.get_level_values("time"), edges, labels=names)
    print(values["accuracy"].groupby(phase, observed=True).mean().round(2))

    panels = {
        "Accuracy": {name: ("accuracy", name) for name in scenario.components},
        "Money spent": {
            "operator": ("spent", "environment"),
            "attacker": ("attacker_spent", "environment"),
        },
        "Honest accounts banned": {"anchored": ("honest_banned", "anchored")},
    }
    with figures.style():
        figure = figures.new_figure((9, 6.5))
        axes = figure.subplots(3, sharex=True, height_ratios=(2, 1.2, 1))
        for ax, (title, lines) in zip(axes, panels.items(), strict=True):
            colours = figures.series_colours([*scenario.components, "operator", "attacker"])
            for name, column in lines.items():
                by_seed = values[column].unstack("seed").dropna().rename(lambda t: t / DAY)
                low, high = by_seed.min(axis=1), by_seed.max(axis=1)
                ax.plot(by_seed.mean(axis=1), color=colours[name], label=name)
                ax.fill_between(by_seed.index, low, high, color=colours[name], alpha=0.15, lw=0)
                print(title, name, by_seed.iloc[-1].round(2).tolist())
            for edge in edges[1:-1]:
                ax.axvline(edge / DAY, color="0.4", ls=":", lw=1)
            ax.set_ylabel(title.replace(" banned", "\nbanned"))
            ax.grid(False, axis="x")
            if len(lines) > 1:
                ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        for edge, name in zip(edges[1:-1], names[1:], strict=True):
            axes[0].text(edge / DAY, 1.08, name.replace(" ", "\n", 1), size="small", ha="center")
        axes[-1].set_xlabel("Time (days)")
        figure.savefig(Path(__file__).parent.parent / "docs/images/arms-race.png", dpi=100)


PARTS = {"methods": methods, "knowledge": knowledge, "banning": banning, "arms-race": arms_race}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"Any of {', '.join(PARTS)}. By default, all.")
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](range(1, arguments.seeds + 1))
