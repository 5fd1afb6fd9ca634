"""The live page. Mesa's SolaraViz gives play, pause, step and reset."""

import math
from itertools import groupby

import solara
from mesa.visualization import Slider, SolaraViz
from mesa.visualization.utils import force_update, update_counter

from ...analysis.palette import INTENT_COLOURS
from ...core.errors import InputError
from ...core.units import format_duration, format_moment
from . import panels
from .controls import Control
from .watched import Viewing, Watched

SERVED: list[Viewing] = []
"""The server puts one here. Solara finds `Page` by this module's name, and passes it nothing."""

_SEEDS = 20


@solara.component  # type: ignore[untyped-decorator]
def Page() -> None:  # noqa: N802
    viewing = SERVED[-1]
    model = solara.use_reactive(viewing.run)
    first = viewing.scenario.seed
    seed = Slider("Seed, from the next reset", viewing.run.settings.seed, first, first + _SEEDS, 1)
    parameters = solara.use_memo(lambda: {"viewing": viewing, "seed": seed}, [])
    solara.Title(f"crowdproof: {viewing.name}")
    # Mesa's own grid of components fails under ipyvuetify 3, so ours stand beside it.
    SolaraViz(model, components=[], model_params=parameters, name=viewing.name)
    _watch(model.value)


@solara.component  # type: ignore[untyped-decorator]
def _watch(run: Watched) -> None:
    update_counter.get()
    metric = solara.use_reactive(run.settings.environment.headline)
    shows_nested = solara.use_reactive(False)
    saved, words = solara.use_reactive(""), panels.words_of(run)

    def save() -> None:
        try:
            saved.set(f"Saved at {_moment(run)}. To run it again: crowdproof run {run.save()}")
        except (InputError, OSError) as error:
            saved.set(f"Not saved: {error}")

    with run.lock:
        metrics = run.table("metrics")
        figure = panels.draw(run, metrics, metric.value)
    with solara.Row(style="align-items: center", gap="24px"):
        solara.Text(
            f"{_moment(run)} ({format_duration(run.now)} of {format_duration(run.duration)})"
        )
        keys = {words.axis(key): key for key in dict.fromkeys([metric.value, *metrics["metric"]])}
        shown = words.axis(metric.value)
        solara.Select("Metric", list(keys), shown, on_value=lambda name: metric.set(keys[name]))
        solara.Button("Save scenario", color="primary", on_click=save)
    solara.Text(saved.value, style="font-weight: bold")
    image = {
        "src": panels.as_address(figure),
        "alt": "The metric, the populations and the accounts",
    }
    # The sliders scroll by themselves, so that the chart stays in sight beside them.
    room = "max-height: calc(100vh - 190px); "
    with solara.Row(style="flex-wrap: wrap; align-items: flex-start"):
        with solara.Column(style="flex: 1 1 420px; min-width: 0"):
            solara.v.Html(
                tag="img", attributes=image, style_=f"{room}width: 100%; object-fit: contain"
            )
            solara.Text(words.caption(metric.value))
        with solara.Column(style=f"{room}flex: 0 0 310px; overflow-y: auto; display: block"):
            _sliders(run, nested=shows_nested.value)
            solara.Checkbox(label="Show more settings", value=shows_nested)
    _history(run)


def _sliders(run: Watched, *, nested: bool) -> None:
    shown = [one for one in run.viewing.controls if nested or "." not in one.key]
    for part, controls in groupby(shown, lambda control: control.part):
        with solara.Card(part.name or part.section, margin=1):
            for control in controls:
                # The timeline can put something other than a number there.
                if (value := run.value(control)) is not None:
                    _slider(run, control, value, run.running).key(control.path)


@solara.component  # type: ignore[untyped-decorator]
def _slider(run: Watched, control: Control, value: float, enabled: bool) -> None:
    refusals = solara.use_reactive(0)
    problem = solara.use_reactive("")

    # Given a value between its ticks, a slider moves itself to the nearest, as if by hand.
    tick = control.rounded(round(value / control.step) * control.step)

    def move(to: float) -> None:
        if abs(to - tick) < control.step / 2:
            return
        try:
            run.move(control, to)
            problem.set("")
            force_update()
        except InputError as error:
            problem.set(f"Not changed: {str(error).rpartition(f'{control.path}: ')[2]}")
            refusals.value += 1

    solara.Text(f"{control.label}: {value:g}")
    group = {"role": "group", "aria-label": control.path, "title": control.path}
    with solara.v.Html(tag="div", attributes=group):
        solara.v.Slider(
            v_model=tick,
            on_v_model=move,
            min=min(control.low, tick),
            max=max(control.high, tick),
            step=control.step,
            disabled=not enabled,
            hide_details=True,
        ).key(f"slider {refusals.value}")  # A new key makes a new one, back at the value in force.
    if problem.value:
        solara.Text(problem.value, style=f"color: {INTENT_COLOURS['malicious']}")


def _moment(run: Watched) -> str:
    return format_moment(run.now, run.settings.start) if run.running else "the end"


def _history(run: Watched) -> None:
    entries = sorted(run.settings.timeline, key=lambda one: math.inf if one.at is None else one.at)
    lines = [
        f"{'On a condition' if one.at is None else format_moment(one.at, run.settings.start)}: "
        f"{one.describe()}"
        for one in entries
    ]
    for title, texts in (("Timeline", lines), ("Notes", run.notes)):
        if texts:
            with solara.Card(title), solara.Column(gap="4px"):
                for text in texts:
                    solara.Text(text)
