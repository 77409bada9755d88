"""The models that work on a CPU, from pixels and from the accessibility tree."""

from screenlore.models.builtin.model import AutoModel, BuiltinModel, SceneModel, TreeModel

__all__ = ["AutoModel", "BuiltinModel", "SceneModel", "TreeModel"]
