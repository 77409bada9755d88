"""Stand-ins for models, for tests of programs that use screenlore."""

from screenlore.testing._model import ScriptedModel

__all__ = ["ScriptedModel"]
