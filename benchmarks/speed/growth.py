"""How time and memory grow with the cases and with the store. Needs 5 GB of disk.

python benchmarks/speed/growth.py
"""

from collections.abc import Sequence
from multiprocessing import Process
from pathlib import Path

from measuring import REPLAY, RUN, Used, endpoint, measure, middle, workplace

SIZES = (1_000, 10_000, 100_000)
STORED = 1_000_000


def by_cases(url: str, sizes: Sequence[int] = SIZES) -> list[tuple[Used, Used]]:
    """Print and return what a run and its replay use at each size."""
    found = []
    print("| Cases | CPU ms a case | Peak MiB | Replay, CPU ms a case | Replay, peak MiB |")
    print("|---" * 5 + "|")
    for count in sizes:
        with workplace(count) as folder:
            both = measure(RUN, folder, url, count), measure(REPLAY, folder, url, 0)
        cells = (f"{used.cpu / count * 1000:.2f} | {used.mib:.0f}" for used in both)
        print(f"| {count:,} |", " | ".join(cells), "|", flush=True)
        found.append(both)
    return found


def fill(folder: Path) -> None:
    from promptward.core.call import Draw, Reply, Request
    from promptward.store.recordings import Recordings, request_key

    recordings = Recordings(folder / ".promptward")
    [source] = recordings.sources()
    for number in range(STORED):
        request = Request([{"role": "user", "content": f"filler {number}"}])
        recordings.add(source, request_key(source.model, request), request, Draw(), Reply("mock"))


def by_store(url: str) -> None:
    def thirty(folder: Path) -> tuple[Used, Used]:
        live = [measure([*RUN, "--mode", "live"], folder, url, 30) for _ in range(9)]
        return middle(live), middle([measure(REPLAY, folder, url, 0) for _ in range(9)])

    with workplace(30) as folder:
        small = thirty(folder)
        filling = Process(target=fill, args=[folder])
        filling.start()
        filling.join()
        assert filling.exitcode == 0
        for job, before, after in zip(("live", "replay"), small, thirty(folder), strict=True):
            print(f"30 cases, {job}: {before.wall:.2f} s; beside {STORED:,}: {after.wall:.2f} s")


if __name__ == "__main__":
    with endpoint(0) as address:
        by_cases(address)
        by_store(address)
