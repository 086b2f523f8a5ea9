"""`mock_model.py`, but it answers Claude Code, which compacts only a conversation that has had answers."""

import json
import os
import sys
from http import HTTPStatus

import mock_model  # found only when this file runs as a program

_calls = [json.loads(call)] if (call := os.environ.get("MOCK_CALL")) else []


def _events(call: dict | None) -> list[dict]:
    usage, mark = {"input_tokens": 10, "output_tokens": 1}, os.urandom(8).hex()
    message = {"id": f"msg_{mark}", "type": "message", "role": "assistant", "content": [], "usage": usage}
    if call:
        block = {"type": "tool_use", "id": f"toolu_{mark}", "name": call["name"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "ok"}
    return [
        {"type": "message_start", "message": message | {"model": "mock"}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


class _Answerer(mock_model._Recorder):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.partition("?")[0].endswith("/messages"):
            self._send(HTTPStatus.NOT_FOUND, "{}")
            return
        mock_model._requests.append(request)
        events = _events(_calls.pop() if _calls and request.get("tools") else None)
        body = "".join(f"event: {one['type']}\ndata: {json.dumps(one)}\n\n" for one in events)
        self._send(HTTPStatus.OK, body, "text/event-stream")


if __name__ == "__main__":
    mock_model._Recorder = _Answerer
    mock_model.main(sys.argv[1:])
