"""Draws the pictures of the product itself: `python docs/generate_images.py`. It needs Chromium.

The charts under docs/results come from the commands that their pages name.
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from crowdproof import run
from crowdproof.analysis import Run, figures, write_report

IMAGES = Path(__file__).parent / "images"


def draw_figures(demo: Run) -> None:
    with figures.style():
        figure = figures.new_figure((9, 5.6))
        upper, lower = figure.subplots(2, height_ratios=(2.1, 1), sharex=True)
        figures.metric_over_time(demo, ax=upper).set_xlabel("")
        figures.load_over_time(demo, ax=lower).set_ylabel("Answers\nper 3 hours")
        figure.align_ylabels()
        figure.savefig(IMAGES / "demo.png", dpi=100)

        figure = figures.new_figure((15, 8))
        life, raster, trust, items = figure.subplots(2, 2).flat
        figures.agent_life(demo, 160, ax=life)
        figures.agent_raster(demo, ax=raster)
        figures.trust_by_intent(demo, "dawid_skene", ax=trust)
        figures.flipped_items(demo, "dawid_skene", ax=items)
        figure.savefig(IMAGES / "figures.png", dpi=80)


def photograph_explorer(museum: Run) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(offline=True, viewport={"width": 1150, "height": 1400})
        page.goto(write_report(museum).as_uri())
        page.locator("#explorer").screenshot(path=IMAGES / "explorer.png", timeout=120_000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        draw_figures(run("demo", Path(folder, "demo")))
        photograph_explorer(run("museum", Path(folder, "museum")))
