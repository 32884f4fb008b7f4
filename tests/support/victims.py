"""Work in a process of its own, to be killed at any moment."""

import multiprocessing
import os
import time
from contextlib import closing, suppress

import psutil

from veredas_desktop.cli.app import run
from veredas_desktop.custody import keys
from veredas_desktop.freecode.sandbox import daemon
from veredas_desktop.freecode.sandbox.daemon import connect

# With the imports done beforehand, a kill lands in the work itself.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        __name__,
        "veredas_desktop.workspace",
        "veredas_desktop.models.client",
        "veredas_desktop.exports.working_paper",
        "veredas_desktop.exports.workbook",
        "docker",
        "keyring",
    ]
)


def _obey(commands, environment, pipe):
    # Whatever it starts can then be told from everyone else's processes.
    os.setsid()
    os.environ.update(environment)
    keys.SCRYPT_COST = 2**4
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    pipe.send("ready")
    for command in commands:
        try:
            run(None, list(map(str, command)))
        except SystemExit as exit_:
            pipe.send(exit_.code or 0)


class Victim:
    """Runs the commands in turn. `statuses` are those of the ones that got to their end."""

    def __init__(self, commands):
        self._pipe, theirs = _PROCESSES.Pipe()
        self._process = _PROCESSES.Process(target=_obey, args=(commands, dict(os.environ), theirs))
        self._process.start()
        theirs.close()
        assert self._pipe.recv() == "ready"
        self.pid, self.statuses, self._began = self._process.pid, [], time.monotonic()

    def kill_after(self, seconds):
        """Returns how long it lived."""
        self._process.join(seconds)
        self._process.kill()
        self._process.join()
        lived = time.monotonic() - self._began
        with suppress(EOFError):
            while self._pipe.poll():
                self.statuses.append(self._pipe.recv())
        return lived

    def survivors(self):
        alive = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self.pid and process.status() != psutil.STATUS_ZOMBIE:
                    alive.append(process.cmdline())
        return alive

    def containers(self):
        with closing(connect()) as client:
            listed = client.containers(all=True, filters={"label": daemon.LABEL})
        return [c["State"] for c in listed if c["Labels"][daemon.LABEL].endswith(f" {self.pid}")]


def settles(leftovers, seconds=60):
    """What `leftovers` still gives once it has had time to empty."""
    end = time.monotonic() + seconds
    while (left := leftovers()) and time.monotonic() < end:
        time.sleep(0.02)
    return left
