"""What Gemini CLI does in a way of its own."""

from collections.abc import Iterator

from skills_manager.adapters import logs
from skills_manager.adapters.loose_values import mapping, sequence


def runs_hooks_in_powershell() -> bool:
    """On Windows."""
    return True


def _calls_in(record: logs.Record) -> Iterator[logs.Call]:
    for call in map(mapping, sequence(record.get("toolCalls"))):
        given, mark = mapping(call.get("args")), call.get("id") or record.get("id")
        if call.get("name") == "activate_skill":
            yield from logs.by_name(given.get("name"), mark)
        elif call.get("name") == "read_file":
            yield from logs.by_reading(given.get("file_path"), mark)
        elif call.get("name") == "run_shell_command":
            yield from logs.by_shell(given.get("command"), mark)


LOGS = logs.Dialect(("tmp",), (b"activate_skill", *logs.FILE_NEEDLES), _calls_in)
