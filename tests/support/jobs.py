"""Workers that another process can import."""

import os
import signal
import uuid
from pathlib import Path


def _die_once(mark):
    if not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)


class _Mined:
    """A result that kills its worker the first time that it is fetched."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        _die_once(self.mark)
        return str, ("survived",)


class Squarer:
    """A path kills its worker once, as does the result of a path named "fetched". "poison" always kills."""

    def __init__(self):
        self.identity = uuid.uuid4().hex

    def __call__(self, job):
        if isinstance(job, Path) and job.name == "fetched":
            return _Mined(job), os.getpid(), self.identity
        if isinstance(job, Path):
            _die_once(job)
        if job == "poison":
            os.kill(os.getpid(), signal.SIGKILL)
        return (job * job if isinstance(job, int) else "survived"), os.getpid(), self.identity
