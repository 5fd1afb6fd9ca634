"""What every method that is fitted to a frame has in common."""

from copy import deepcopy
from typing import Any, Self

from ..core.kinds import Kind


class Estimator(Kind):
    """A kind whose settings scikit-learn can read, change and clone."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Its settings, for scikit-learn."""
        return {name: value for name, value in self if name != "kind"}

    def set_params(self, **params: Any) -> Self:
        """Change settings in place, as scikit-learn's searches do."""
        vars(self).update(vars(self.model_validate(dict(self) | params)))
        return self

    def __sklearn_clone__(self) -> Self:
        return self.model_validate(deepcopy(dict(self)))
