"""A script that stays on this machine is not held for the network."""

import pytest

BROWSER = "from playwright.sync_api import sync_playwright\n"
LOCAL = [
    ("a.sh", 'URL="http://localhost:3000"\ncurl -s "$URL/health"\n'),
    ("a.sh", 'BASE=http://127.0.0.1:$PORT\ncurl "${BASE}"\n'),
    ("a.py", 'BASE = "http://localhost:8000"\nrequests.get(f"{BASE}/a")\nurlopen(BASE + "/b")\nrequests.post(BASE)\n'),
    ("a.js", 'const url = "http://localhost:3000";\nawait fetch(url);\nfetch(`${url}/a`);\n'),
    ("a.py", 'urlopen("file:///tmp/a.html")\n'),
    ("a.py", BROWSER + "file_url = f'file://{path}'\npage.goto(file_url)\n"),
]
NOT_LOCAL = [
    ("a.sh", 'URL="https://example.com"\ncurl "$URL"\n'),
    ("a.sh", 'URL="${URL:-http://localhost}"\ncurl "$URL"\n'),
    ("a.sh", 'URL=http://localhost\nURL=$1\ncurl "$URL"\n'),
    ("a.sh", 'URL=http://localhost\nread URL\ncurl "$URL"\n'),
    ("a.sh", 'URL=http://localhost\ncurl "$URL.example.com"\n'),
    ("a.sh", 'URL=http://localhost\ncurl "$URL" https://example.com\n'),
    ("a.py", 'url = "http://localhost"\ndef get(url):\n    urlopen(url)\n'),
    ("a.py", 'url = "http://localhost"\nfor url in urls:\n    urlopen(url)\n'),
    ("a.py", 'url = "http://localhost"\nurlopen(url + rest)\n'),
    ("a.js", 'const url = "http://localhost";\nall.map((url) => fetch(url));\n'),
    ("a.py", BROWSER + "page.goto('file:///a.html')\npage.goto(address)\n"),
]


@pytest.mark.parametrize(("name", "script"), LOCAL + NOT_LOCAL)
def test_only_a_script_that_may_leave_this_machine_is_held(world, name, script):
    is_local = (name, script) in LOCAL
    world.pack(extra={name: script})
    world.deliver(tools=["claude-code"], code=0 if is_local else 1)
    assert world.skill().exists() == is_local
