"""Stands in for a model vendor while one command runs: `python mock_model.py COMMAND...`.

A client's first request already holds all that the model would see, so each request is recorded and refused, and the
client gives up by itself. `{url}` in the command becomes the server's address. Prints one JSON object, with the
command's `output` and the bodies of its `requests`.
"""

import json
import subprocess
import sys
import tempfile
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_REFUSAL = json.dumps({"error": {"type": "invalid_request_error", "code": 400, "message": "Recorded."}}).encode()
_requests: list[object] = []


class _Recorder(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        _requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(HTTPStatus.BAD_REQUEST)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(_REFUSAL)))
        self.end_headers()
        self.wfile.write(_REFUSAL)


def main(command: list[str]) -> None:
    # In a new network namespace even the loopback device is down.
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), _Recorder) as server, tempfile.TemporaryFile() as output:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        subprocess.run([word.replace("{url}", url) for word in command], stdout=output)
        output.seek(0)
        json.dump({"output": output.read().decode(errors="replace"), "requests": _requests}, sys.stdout)


if __name__ == "__main__":
    main(sys.argv[1:])
