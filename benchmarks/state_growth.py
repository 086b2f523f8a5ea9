"""What a hundred edits of one always-loaded pack add to the state, with the pack on in 200 projects.

python benchmarks/state_growth.py [EDITS] [PROJECTS]

It exits with 1 if a lasting backup is added of anything but the pack's own text.
"""

import contextlib
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

from workload import SKM, environment, put


def lasting_backups(state):
    with contextlib.closing(sqlite3.connect(state / "backups.db")) as db:
        in_database = [data for (data,) in db.execute("SELECT data FROM blobs WHERE expires IS NULL")]
    return {*filter(None, in_database), *(file.read_bytes() for file in state.glob("backups/*/*"))}


def main(edits=100, projects=200):
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve() / "home"
        pack, state = home / ".skills-manager/skills/custom/rules", home / ".skills-manager/state"
        put(pack / "skill.yaml", "description: Use always. Produces tidy code.\nload: always\n")
        put(pack / "instructions.md", "Keep it tidy.\n" * 50)

        def skm(*arguments):
            subprocess.run([SKM, *arguments], env=environment(home), check=True, capture_output=True)

        for number in range(projects):
            project = home.parent / f"project-{number}"
            put(project / "AGENTS.md", f"The rules of project {number}.\n")
            put(
                project / ".skills-manager/project.yaml",
                "tools: [claude-code, codex, cursor, cline, copilot]\npacks: [rules]\n",
            )
            skm("sync", "--project", project)
        before, typed = lasting_backups(state), set()
        for number in range(edits):
            typed.add((text := f"Edit {number}.\n" + "Keep it tidy.\n" * 50).encode())
            put(pack / "instructions.md", text)
            skm("sync")
        added = lasting_backups(state) - before
        print(f"{edits} edits in {projects} projects added {len(added)} lasting backups.")
        print(f"{len(added - typed)} of them are not the text of an edit; the target is 0.")
        for name in ("backups.db", "audit.jsonl", "ledger.db"):
            print(f"{name}: {(state / name).stat().st_size / 1e6:.1f} MB")
        return bool(added - typed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
