"""What an attacker's knowledge tells it about the operator's components."""

from collections.abc import Mapping

from ...core.kinds import Adapter
from ...inference.components import Component
from ..population import Population


def disclosed(components: Mapping[str, Component], ring: Population) -> dict[str, Component]:
    """The steps by which the operator gets labels, by name, as copies that were never fitted.

    Short of white box, each is only its kind with default settings, or missing if it has none.
    """
    found = {}
    for name, component in components.items():
        if not isinstance(step := component.labeller(), ring.strategy.studies):
            continue
        kind = type(step.method if isinstance(step, Adapter) else step)
        if ring.knowledge.grants("white_box"):
            found[name] = step.model_copy(deep=True)
        elif not any(field.is_required() for field in kind.model_fields.values()):
            found[name] = type(step)(**({"method": kind()} if isinstance(step, Adapter) else {}))
    return found
