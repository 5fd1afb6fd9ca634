"""The package as users get it: from a wheel, or from a git URL."""

import doctest
import importlib
import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]
FOLDERS = list(SETUP["package-dir"].values())
FILES = [
    path.relative_to(ROOT)
    for folder in FOLDERS
    for path in sorted((ROOT / folder).rglob("*"))
    if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
]


def installed(path):
    return f"crowdproof/{path.as_posix().removeprefix('package/')}"


def module_name(path):
    return installed(path.with_suffix("")).replace("/", ".").removesuffix(".__init__")


def test_every_package_is_listed():
    assert sorted(SETUP["packages"]) == sorted(
        module_name(path) for path in FILES if path.name == "__init__.py"
    )


@pytest.mark.parametrize(
    "path",
    [path for path in FILES if path.suffix == ".py" and ">>> " in (ROOT / path).read_text("utf-8")],
    ids=str,
)
def test_examples_in_docstrings(path):
    outcome = doctest.testmod(importlib.import_module(module_name(path)))
    assert outcome.attempted > outcome.failed == 0


def call(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture
def source(tmp_path):
    for folder in FOLDERS:
        shutil.copytree(
            ROOT / folder,
            tmp_path / "source" / folder,
            ignore=shutil.ignore_patterns("__pycache__"),
        )
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path / "source")
    return tmp_path / "source"


def install_and_run_the_demo(requirement, folder):
    """Dependencies come from this environment, and crowdproof from `requirement` alone."""
    site = folder / "site"
    call(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--target",
        site,
        requirement,
    )
    assert {path.name for path in site.iterdir() if "dist-info" not in path.name} == {
        "bin",
        "crowdproof",
    }
    code = (
        "import crowdproof, sys; crowdproof.__path__ = [sys.argv[1]];"
        "from crowdproof.cli.app import main; main(sys.argv[2:])"
    )
    command, environment = (
        [sys.executable, "-c", code, site / "crowdproof"],
        os.environ | {"PYTHONPATH": str(site)},
    )
    assert "dawid_skene" in call(*command, "run", "demo", cwd=folder, env=environment)
    call(*command, "report", "runs/demo", cwd=folder, env=environment)
    assert (folder / "runs/demo/report.html").exists()


@pytest.mark.slow
def test_the_wheel_holds_every_file_and_runs_the_demo(source, tmp_path):
    call(sys.executable, "-m", "build", "--outdir", tmp_path, source)
    [wheel] = tmp_path.glob("*.whl")
    held = {name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name}
    assert held == set(map(installed, FILES))
    install_and_run_the_demo(wheel, tmp_path)


@pytest.mark.slow
def test_it_installs_from_a_git_url(source, tmp_path):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "--quiet"], ["add", "."], [*author, "commit", "--quiet", "-m", "All"]):
        call("git", *command, cwd=source)
    install_and_run_the_demo(f"git+{source.as_uri()}", tmp_path)


def test_the_main_functions_are_imported_when_first_used(cli):
    code = "import crowdproof, sys; print('numpy' in sys.modules, crowdproof.run.__module__)"
    assert call(sys.executable, "-c", code).split() == ["False", "crowdproof.scenarios.runner"]
    package = importlib.import_module("crowdproof")
    assert all(callable(getattr(package, name)) for name in package.__all__)
    assert cli("--version").out == f"crowdproof {importlib.metadata.version('crowdproof')}\n"
