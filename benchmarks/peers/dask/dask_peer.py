"""The workloads of Graphs.java on Dask, with two worker processes of one thread each. Arguments: workloads."""
import sys
from statistics import median
from time import perf_counter

import distributed

LINKS = 2_000
LEAVES = 2_048
WIDTH = 8
STEPS = 250
ROUNDS = 200
READERS = 50
BIG_BYTES = 64 << 20
MODULUS = 1_000_003


def plus_one(number):
    return number + 1


def total(*numbers):
    return sum(numbers) % MODULUS


def make_big():
    return b"\7" * BIG_BYTES


def read_big(data, index):
    return data[index] + index


class Tally:
    count = 0

    def add(self, amount):
        self.count += amount
        return self.count


class Workloads:
    def __init__(self, client):
        self.client = client

    def call(self, function, *arguments):
        return self.client.submit(function, *arguments, pure=False)

    def calls(self, function, *columns):
        """Dask takes a whole level faster than it takes each of its calls."""
        return self.client.map(function, *columns, pure=False)

    def links(self, count, awaited):
        future = self.call(plus_one, -1)
        for _ in range(count):
            future = self.call(plus_one, future)
            if awaited:
                future.result()
        return future.result()

    def chain(self):
        return self.links(LINKS, awaited=False)

    def steer(self):
        return self.links(ROUNDS, awaited=True)

    def tree(self):
        futures = self.calls(plus_one, range(LEAVES))
        while futures[1:]:
            futures = self.calls(total, futures[0::2], futures[1::2])
        return futures[0].result()

    def stencil(self):
        cells = self.calls(plus_one, range(WIDTH))
        for _ in range(STEPS):
            columns = [[cells[(i + shift) % WIDTH] for i in range(WIDTH)] for shift in (-1, 0, 1)]
            cells = self.calls(total, *columns)
        return sum(self.client.gather(cells))

    def big(self):
        data = self.call(make_big)
        return sum(self.client.gather([self.call(read_big, data, index) for index in range(READERS)]))

    def actor(self):
        tally = self.client.submit(Tally, actor=True, pure=False).result()
        answers = [tally.add(amount) for amount in range(LINKS)]
        return max(answer.result() for answer in answers)


def main():
    loopback = "127.0.0.1:0"
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, memory_limit="2GB", host="127.0.0.1", dashboard_address=None,
        worker_dashboard_address=loopback, scheduler_kwargs={"dashboard_address": loopback})
    with cluster, distributed.Client(cluster) as client:
        for name in filter(vars(Workloads).__contains__, sys.argv[1:]):
            millis = []
            for _ in range(5):
                start = perf_counter()
                checksum = getattr(Workloads(client), name)()
                millis.append(1_000 * (perf_counter() - start))
            print(name, f"{median(millis[2:]):.3f}", "ms", checksum, sep="\t", flush=True)


if __name__ == "__main__":
    main()
