"""Stand-ins for models, for tests of programs that use screenlore."""

from screenlore.testing._model import ScriptedModel
from screenlore.testing._server import ScriptedServer, ServerReply, ServerRequest

__all__ = ["ScriptedModel", "ScriptedServer", "ServerReply", "ServerRequest"]
