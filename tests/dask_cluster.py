"""A real `dask scheduler` and `dask worker` processes on loopback."""

import json
import os
import subprocess
import sys
import time

from distributed import Client

# Left to itself, each process profiles itself and looks at the clock dozens of times a second.
_QUIET = {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "1s",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__INTERVAL": "1h",
}


class DaskCluster:
    """Workers are called w0, w1..., and each has a key of its own: key-of-w0 and so on."""

    def __init__(self, folder):
        self._folder = folder
        self._processes = []
        self.workers = {}
        self._scheduler_file = folder / "scheduler.json"
        self.scheduler = self._start("scheduler", "--port=0", "--dashboard-address=127.0.0.1:0")

    def add_workers(self, *names):
        for name in names:
            flags = "--no-nanny", "--nthreads=1", "--dashboard-address=127.0.0.1:0", "--name", name
            self.workers[name] = self._start("worker", *flags, LLM_API_KEY=f"key-of-{name}")
        with Client(scheduler_file=self._scheduler_file, set_as_default=False) as client:
            for _ in range(1200):
                joined = client.scheduler_info(n_workers=-1)["workers"].values()
                if {worker["name"] for worker in joined} >= set(names):
                    return
                time.sleep(0.05)
        raise TimeoutError("the workers did not join")

    @property
    def address(self):
        return json.loads(self._scheduler_file.read_text())["address"]

    def _start(self, *arguments, **variables):
        common = "--host=127.0.0.1", "--no-dashboard", f"--scheduler-file={self._scheduler_file}"
        process = subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *common],
            cwd=self._folder,
            env=os.environ | _QUIET | variables,
            stderr=subprocess.DEVNULL,
        )
        self._processes.append(process)
        return process

    def stop(self):
        for process in self._processes:
            process.kill()
            process.wait()
