"""What `python3 -c` runs. It gets the package heapscript from startrail, and starts its host."""
import sys

# With -c the working folder comes first, where a user's json.py would hide the library's.
if sys.path and not sys.path[0]:
    del sys.path[0]
if sys.hexversion < 0x03080000:
    sys.exit("Scripts need Python 3.8 or later.")


def boot() -> None:
    import importlib
    import importlib.machinery
    import json
    import os
    import types
    from typing import Any, Dict, Optional

    # A copy of the viewer's socket would keep a JVM paused after the viewer has died.
    for name in os.listdir("/proc/self/fd"):
        if int(name) > 4:
            os.closerange(int(name), int(name) + 1)
    reader = os.fdopen(3, "rb")
    sources: Dict[str, str] = json.loads(reader.readline())

    class Importer:
        def find_spec(self, name: str, *_: object) -> Optional[importlib.machinery.ModuleSpec]:
            if name not in sources:
                return None
            return importlib.machinery.ModuleSpec(name, importer, is_package="." not in name)

        def create_module(self, _: object) -> None:
            return None

        def exec_module(self, module: types.ModuleType) -> None:
            exec(compile(sources[module.__name__], "<%s>" % module.__name__, "exec"), vars(module))

    importer: Any = Importer()
    sys.meta_path.insert(0, importer)
    importlib.import_module("heapscript.host").serve(reader, crash_descriptor=4)


boot()
