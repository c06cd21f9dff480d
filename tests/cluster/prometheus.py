"""A real Prometheus that scrapes the operator's Service."""

import json
import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from urllib.parse import quote
from urllib.request import urlopen

from tests.cluster.kube import OPERATOR_NAMESPACE


@contextmanager
def prometheus(folder):
    """Gives a function from a query to its values, and the address of the operator's metrics."""
    with ExitStack() as stack:

        def start(*command, **options):
            process = stack.enter_context(subprocess.Popen(command, text=True, **options))
            stack.callback(process.terminate)
            return process

        forward = start(
            "kubectl",
            "port-forward",
            "-n",
            OPERATOR_NAMESPACE,
            "service/evocontext-metrics",
            ":8080",
            stdout=subprocess.PIPE,
        )
        target = re.search(r"127\.0\.0\.1:\d+", forward.stdout.readline())[0]
        scrape = {"job_name": "operator", "scrape_interval": "1s", "static_configs": [{"targets": [target]}]}
        (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [scrape]}))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        start("prometheus", f"--web.listen-address={address}", cwd=folder, stderr=subprocess.DEVNULL)

        def query(expression):
            try:
                with urlopen(f"http://{address}/api/v1/query?query={quote(expression)}") as response:
                    return [float(series["value"][1]) for series in json.load(response)["data"]["result"]]
            except OSError:
                return []

        yield query, f"http://{target}/metrics"
