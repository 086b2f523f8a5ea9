"""Rewrites a script so that the network rule can see which of its requests stay on this machine.

The text is a `code` view: lower case, single spaces and no comments. Its lines stay where they are.
"""

import re

_REST = r"[^\s\"'`;\\]{0,200}"
_ADDRESS = rf"(?:https?://(?:localhost|127\.0\.0\.1)(?::\$?\{{?\w{{1,20}}\}}?)?(?:/{_REST})?|file://[/{{$]{_REST})"
_ASSIGNMENT = re.compile(
    r"^ ?(?:(?:export|readonly|local|const|let|var) )?\$?(\w{1,60})(?:: ?str(?:ing)?)? ?= ?"
    rf"f?([\"'`]?)({_ADDRESS})\2 ?;? ?$",
    re.M,
)
_BROWSER_IMPORT = re.compile(r"\b(?:playwright|puppeteer|selenium)\b")
_OPENS_PAGE = re.compile(r"(?:\.goto|\b(?:driver|browser)\.get|\.request\.\w{3,6})\( ?")
_LITERAL = re.compile(rf"f?([\"'`]){_ADDRESS}\1 ?[,)]")
_MAX_VARIABLES = 20


def spelled_out(code: str, *, is_shell: bool) -> str:
    """Writes out each variable that can only hold a local address, and hides a browser that opens only such pages."""
    if "localhost" not in code and "127.0.0.1" not in code and "file://" not in code:
        return code
    values = {found[1]: found[3] for found in _ASSIGNMENT.finditer(code)}
    for name, address in list(values.items())[:_MAX_VARIABLES]:
        code = _with_value(code, name, address, is_shell)
    pages = [_LITERAL.match(code, found.end()) for found in _OPENS_PAGE.finditer(code)]
    return _BROWSER_IMPORT.sub("browser", code) if pages and all(pages) else code


def _with_value(code: str, name: str, address: str, is_shell: bool) -> str:
    """Replaces the uses of one variable, unless it appears anywhere else, where it might get another value."""
    # What follows a use must not be able to lengthen the host's name.
    if is_shell:
        uses = {rf"\$(?:{name}\b|\{{{name}\}})(?=/|[\"']?(?:[\s;|)]|$))": address}
    else:
        uses = {
            rf"\$?\{{{name}\}}(?=/|[\"'`] ?[,)])": address,
            rf"(?<=\(){name} ?\+ ?f?([\"'`])(?=/)": rf"\g<1>{address}",
            rf"(?<=[\w]\(){name}(?= ?[,)])": f'"{address}"',
        }
        if re.search(rf"\b(?:def|function|func|fn|sub|catch) ?\w*\({name}\b|\({name}\b[^()\n]{{0,200}}\) ?\{{", code):
            return code  # a parameter of that name
    replaced = code
    for use, value in uses.items():
        replaced = re.sub(use, value, replaced, flags=re.M)
    rest = _ASSIGNMENT.sub(lambda found: found[3], replaced)
    return code if re.search(rf"(?<![\w/-]){name}\b", rest) else replaced
