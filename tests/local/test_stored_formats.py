"""State folders as released versions wrote them. These files must never be edited or made anew."""

import json
import shutil
from pathlib import Path

from tests.support.local import Folder

FORMAT_1 = Path(__file__).with_name("format-1")


def test_a_state_folder_of_format_1_opens_whole_and_goes_on(tmp_path):
    folder = Folder(tmp_path)
    shutil.copytree(FORMAT_1 / "state", folder.state)
    folder.file.write_text((FORMAT_1 / "study.yaml").read_text().replace("trials: 4", "trials: 6"))
    result = folder.run()
    stored = [json.loads(file.read_text()) for file in sorted(FORMAT_1.glob("state/trials/*.json"))]
    assert [(trial["params"], trial["origin"], trial["metrics"]) for trial in result["trials"][:4]] == [
        (trial["spec"]["params"], trial["spec"]["origin"], trial["run"]["metrics"]) for trial in stored
    ]
    assert (result["status"]["trials"]["succeeded"], result["status"]["warmStart"]["used"]) == (6, 2)
