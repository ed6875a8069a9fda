"""What a collector would copy out of a nursery, if it knew what is alive.
Usage: nursery.py TRACE KILOBYTES, for a trace made with spec=graph
"""
import sys

import startrail


def simulate(path: str, capacity: int) -> tuple[int, int]:
    collections = copied = used = 0
    young: dict[int, int] = {}
    for events in startrail.Trace(path).gctraces(calls=False):
        for kind, identity, size in events[["kind", "object", "size"]].tolist():
            if kind == "D":
                young.pop(identity, None)
            elif kind in "NA":
                if used + size > capacity:
                    collections, copied = collections + 1, copied + sum(young.values())
                    used, young = 0, {}
                used, young[identity] = used + size, size
    return collections, copied


if __name__ == "__main__":
    print("{} collections copy {} bytes".format(*simulate(sys.argv[1], 1024 * int(sys.argv[2]))))
