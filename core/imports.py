"""Shortens the start of crowdproof's own processes: a command, or a sweep's worker.

Nothing here is used when crowdproof is imported as a library, in somebody else's process.
"""

import gc
import sys
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def load_engine(*unneeded: str) -> None:
    """Import what every run needs. The `unneeded` packages are put off until they are used."""
    if "crowdproof.scenarios" in sys.modules:
        return
    # Imports make many objects and no garbage, so collecting meanwhile, or ever after, is waste.
    gc.disable()
    try:
        # Mesa's package imports NetworkX and scipy.spatial, for spaces that no world here has.
        defer("mesa", {"Agent": "mesa.agent", "Model": "mesa.model"})
        for package in unneeded:
            defer(package)
        import_module("crowdproof.scenarios")
        gc.freeze()
    finally:
        gc.enable()


def defer(name: str, shortcuts: Mapping[str, str] | None = None) -> None:
    """Let a package be imported at once, and run its `__init__` when something in it is used.

    `shortcuts` are attributes that come from these submodules, without the rest. The standard
    library's `LazyLoader` will not do, since a second `import` statement sets it off.
    """
    spec = None if name in sys.modules else find_spec(name)
    if spec is None or spec.loader is None or name in sys.modules:
        return
    loader, module = spec.loader, module_from_spec(spec)
    # Without a path, importing a submodule counts as a use too.
    path = module.__path__ if shortcuts else vars(module).pop("__path__")

    def load(attribute: str) -> Any:
        if shortcuts and attribute in shortcuts:
            return getattr(import_module(shortcuts[attribute]), attribute)
        del vars(module)["__getattr__"]
        module.__path__ = path
        loader.exec_module(module)
        return getattr(module, attribute)

    vars(module)["__getattr__"] = load
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)
