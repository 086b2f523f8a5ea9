"""`skm hook run` reads a prompt and prints context for it. It always exits soon and with 0, as 2 blocks the prompt."""

import _thread
import contextlib
import json
import os
import sys
import time

PATIENCE = 8.0
"""Seconds after which the hook exits without an answer."""
_MOST_INPUT = 16 << 20


def _give_up_in_time() -> None:
    time.sleep(PATIENCE)
    os._exit(0)


def main(arguments: list[str]) -> None:
    _thread.start_new_thread(_give_up_in_time, ())
    with contextlib.suppress(BaseException):
        try:
            from skills_manager.hub.routing import prompt_hook

            request = json.loads(sys.stdin.buffer.read(_MOST_INPUT))
            event = request.get("hook_event_name") or "UserPromptSubmit"
            named = [argument.removeprefix("--tool=") for argument in arguments if argument != "--tool"]
            tool = named[0] if named else "gemini-cli" if event == "BeforeAgent" else "claude-code"
            conversation = str(request.get("session_id") or request.get("transcript_path") or "")
            if context := prompt_hook.answer(request["prompt"], request.get("cwd") or ".", tool, conversation):
                reply = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
                print(json.dumps(reply), flush=True)
        except Exception as error:
            print(f"skm hook: nothing was added to this prompt: {error!a}", file=sys.stderr, flush=True)
    os._exit(0)
