"""Reads a folder in a network namespace that holds nothing but a mock, and prints what reached the mock.

The mock is both the proxy and the one address that the files name, so native code meets it whichever way it goes.
"""

import json
import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

PORT = 8080


def main(folder):
    assert [
        name
        for _, name in socket.if_nameindex()
        if not name.startswith(("lo", "sit", "tunl", "ip6", "gre", "erspan", "ip_"))
    ] == []
    requests = []
    threading.Thread(target=_serve, args=(socket.create_server(("127.0.0.1", PORT)), requests), daemon=True).start()
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        os.environ[name] = os.environ[name.upper()] = "" if name == "no_proxy" else f"http://127.0.0.1:{PORT}"

    import av

    from ganscope.engines.analysis import Analyser
    from ganscope.engines.media.declarations import credentials
    from ganscope.engines.settings import Settings

    def reached_by(read):
        requests.clear()
        read()
        return list(requests)

    def read_all():
        for path in sorted(folder.iterdir()):
            record = analyser.analyse(str(path))
            outcomes[path.name] = record.provenance.c2pa.state if record.provenance.c2pa else record.status

    def play_unguarded():
        with suppress(av.FFmpegError):
            av.open(str(folder / "list.m3u8"), options={"protocol_whitelist": "file,http,tcp"})

    analyser, outcomes = Analyser(Settings.current(engines=("spectrum",), device="cpu")), {}
    reached = {"guarded": reached_by(read_all), "FFmpeg unguarded": reached_by(play_unguarded)}
    guarded_outcomes = dict(outcomes)
    del credentials.OFFLINE["core"]
    credentials._offline_context.cache_clear()
    reached["c2pa unguarded"] = reached_by(read_all)
    print(json.dumps({"reached": reached, "outcomes": guarded_outcomes}))


def _serve(server, requests):
    while True:
        with server.accept()[0] as connection:
            requests.append(connection.recv(1000).partition(b"\r")[0].decode("latin-1"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
