"""What an attacker's knowledge tells it about the operator's components."""

from collections.abc import Mapping

from ..inference.components import Component, TruthInference
from .traits import Knowledge


def disclosed(
    components: Mapping[str, Component], knowledge: Knowledge
) -> dict[str, TruthInference]:
    """The truth inference that the operator runs, by name, as copies that were never fitted.

    Short of white box, each is only its kind with default settings, or missing if it has none.
    """
    found = {name: one for name, one in components.items() if isinstance(one, TruthInference)}
    if knowledge.grants("white_box"):
        return {name: one.model_copy(deep=True) for name, one in found.items()}
    kinds = {name: type(one.method) for name, one in found.items()}
    return {
        name: TruthInference(method=kind())
        for name, kind in kinds.items()
        if not any(field.is_required() for field in kind.model_fields.values())
    }
