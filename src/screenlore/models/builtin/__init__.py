"""The model that works from pixels, on a CPU."""

from screenlore.models.builtin.model import BuiltinModel

__all__ = ["BuiltinModel"]
