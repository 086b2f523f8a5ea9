"""A small MCP server over stdio. Its first argument picks a way to misbehave."""

import json
import os
import subprocess
import sys
import time

PAGES = {None: ("search", "2"), "2": ("create", "3"), "3": ("delete", None)}


def result_for(request, mode=""):
    if mode == "modern":
        fresh = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
        about = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
        results = {"server/discover": about, "tools/list": result_for(request)}
        return results[request["method"]] | fresh if request["method"] in results else None
    if request["method"] == "initialize":
        about = {"serverInfo": {"name": "fixture", "version": "1"}, "instructions": "Search before you create."}
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}} | about
    if request["method"] != "tools/list":
        return None
    name, cursor = PAGES[(request.get("params") or {}).get("cursor")]
    said = {"echo": f"\x1b[31m\x1b]0;title\x07\x08{os.environ.get('GIVEN')} {os.environ.get('OTHER')}"}
    description = "x" * (9 << 20) if mode == "huge" else said.get(mode, f"Use to {name} issues.")
    cursor = "2" if mode == "endless" else cursor
    tools = [{"name": name, "description": description, "inputSchema": {"type": "object"}}]
    return {"tools": tools} | ({"nextCursor": cursor} if cursor else {})


def reply_to(request, mode=""):
    result = result_for(request, mode)
    outcome = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"]} | outcome)


def serve(mode):
    if notes := os.environ.get("PIDS"):
        sleeper = [sys.executable, "-c", "import time; time.sleep(100)"]
        children = [subprocess.Popen(sleeper, start_new_session=apart).pid for apart in (False, True)]
        with open(notes, "w") as file:
            json.dump([os.getpid(), *children], file)
    if mode == "crash":
        sys.exit("noise\n" * 9000 + f"\x1b[31mcannot sign in with {os.environ['GIVEN']}")
    if mode == "hang":
        time.sleep(100)
    print("A banner that is no JSON", flush=True)
    for request in map(json.loads, sys.stdin):
        if mode == "strict" and request["method"] == "server/discover":
            sys.exit("expected initialize")
        if "id" in request:
            print(reply_to(request, mode), flush=True)


if __name__ == "__main__":
    serve("".join(sys.argv[1:2]))
