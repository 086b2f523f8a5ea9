"""The command with which another program starts `skm`. It is absolute, as that program's PATH may not be the user's."""

import os
import sys


def own_command() -> list[str]:
    script = os.path.join(os.path.dirname(sys.executable), "skm.exe" if os.name == "nt" else "skm")
    # -P: the tool starts us in a project, whose own files must not stand in for our modules.
    return [script] if os.path.isfile(script) else [sys.executable, "-P", "-m", "skills_manager.cli"]
