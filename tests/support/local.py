import json
import subprocess
import sys
from pathlib import Path

from tests.support.studies import manifest

EVOCONTEXT = str(Path(sys.executable).with_name("evocontext"))


class Folder:
    """A user's folder with a manifest, and the real command."""

    def __init__(self, path):
        self.path = path
        self.file = path / "study.yaml"
        self.state = path / ".evocontext" / "study"

    def write(self, spec, name="study", labels=None, beside=()):
        self.file.write_text("\n---\n".join(map(json.dumps, [manifest(spec, name, labels), *beside])))
        return self

    def start(self, *options):
        command = [EVOCONTEXT, "run", str(self.file), "-o", "json", *map(str, options)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def run(self, expect=0, options=()):
        process = self.start(*options)
        output, self.errors = process.communicate(timeout=200)
        assert process.returncode == expect, self.errors
        assert "Traceback" not in self.errors
        return json.loads(output) if output else None
