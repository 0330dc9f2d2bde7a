"""Topic models and their summaries: texts in, tables out.

`fit` makes a `TopicModel` by a `Recipe`, and `load` opens a saved one.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vaxgraph.topics.recipe import Recipe

if TYPE_CHECKING:
    from vaxgraph.topics.fitting import fit
    from vaxgraph.topics.model import TopicModel, load

__all__ = ["Recipe", "TopicModel", "fit", "load"]
_MODULES = {"fit": "fitting", "TopicModel": "model", "load": "model"}


def __getattr__(name: str) -> Any:
    # Imported late, so that the command line can read a recipe's defaults without Polars.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
