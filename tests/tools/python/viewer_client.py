"""Asks a running viewer what its page would."""

import json
import subprocess
import time
import urllib.request
from contextlib import contextmanager

from harness import BUILD


@contextmanager
def viewer_panels(trace):
    """Gives a function that gives the data of a panel."""
    command = [BUILD / "startrail", "view", "--no-open", trace]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            root, _, query = server.stdout.readline().strip().partition("?")
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

            def ask(question, request):
                post = urllib.request.Request(f"{root}api/{question}?{query}",
                                              json.dumps(request).encode(),
                                              {"Content-Type": "application/json"})
                with opener.open(post) as answer:
                    return json.load(answer)

            def panel(view, request, **settings):
                [answer] = ask("panel", {"panel": {"view": view, "settings": settings}, **request})
                assert "error" not in answer
                return answer["data"]

            while not ask("status", {})["ready"]:
                time.sleep(0.01)
            yield panel
        finally:
            server.terminate()
