"""Workers that another process can import."""

import os
import signal
import uuid
from pathlib import Path


class Squarer:
    """A job that is a path kills its worker the first time, and "poison" kills it every time."""

    def __init__(self):
        self.identity = uuid.uuid4().hex

    def __call__(self, job):
        if isinstance(job, Path) and not job.exists():
            job.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if job == "poison":
            os.kill(os.getpid(), signal.SIGKILL)
        return (job * job if isinstance(job, int) else "survived"), os.getpid(), self.identity
