"""Recognises a secret file by its name, by the folder that it is in, or by its content."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

# Whatever follows these names, such as `.env.local` or `.env - Copy`, it is still that kind of file.
_ENV_NAME = r"\.env(?:rc|s)?(?![a-z]).*"
_SECRET_NAME = re.compile(
    rf"{_ENV_NAME}|.*\.(?:env|p12|pfx|ppk)|id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)?"
    r"|(?:[._]netrc|\.git-credentials|\.pgpass|\.vault-token|\.dockercfg|\.s3cfg)(?![a-z]).*"
    r"|\.?credentials\.json|client_secret.*\.json|\.dev\.vars.*|application_default_credentials\.json|credentials\.tfrc\.json"
)
_SECRET_FOLDER = re.compile(rf"{_ENV_NAME}|\.(?:ssh|gnupg|kube|secrets|password-store)")
# These folders also hold harmless settings, so only some of what is in them is a secret.
_SECRET_IN_FOLDER = {
    ".aws": re.compile(r"credentials.*|sso|cli"),
    ".azure": re.compile(r"accesstokens.*|msal_.*|service_principal_entries.*"),
    ".cargo": re.compile(r"credentials.*"),
    ".codex": re.compile(r"auth\b.*"),
    ".config": re.compile(r"gcloud|gh"),
    ".gem": re.compile(r"credentials.*"),
    "gcloud": re.compile(r"(?:credentials|access_tokens).*\.db|legacy_credentials"),
}
# A tool's own settings and logs, in which people keep tokens.
TOOL_STATE = re.compile(
    r"(?:^|/)(?:\.mcp\.json|\.claude\.json|\.skills-manager/.*|(?:\.[\w-]+|opencode)/(?:settings(?:\.local)?\.json"
    r"|config\.(?:toml|json)|opencode\.jsonc?|mcp[\w-]*\.json|oauth_creds\.json|history\.jsonl|(?:projects|sessions)/.*))$"
)
_SAMPLE = re.compile(r"example|sample|template|\.dist$")

# What people and file managers add to the name of a copy: ` 2`, ` - Copy`, `(1)`, `的副本`, `.bak`, `Copy of `.
_COPY_MARK = re.compile(
    r"[ (][^. (]*$|[^\x00-\x7f]+$|[._-]?\d+$|[._-](?:bak|bk|backup|old|orig|original|saved?|copy|prev|te?mp|txt)$"
    r"|^copy (?:\(\d+\) )?of |^[^\x00-\x7f]+ ?"
)

# These are often plain settings that a pack's scripts need. A value such as `${NPM_TOKEN}` or `<token>` is no secret.
_MAY_LOG_IN = re.compile(r"\.npmrc|\.pypirc|\.my\.cnf")
_FOLDER_THAT_MAY_LOG_IN = re.compile(r"\.aws|\.docker")
_SETTINGS_NAME = re.compile(r"config.*")
_LOGIN = re.compile(
    rb"""(?:_auth|token|password|secret_access_key)[ \t]*[=:][ \t]*["']?[^\s$<"']|"auths"\s*:\s*\{\s*["]""", re.I
)
# A key's first line and a full line of its body: documentation that only names the format has no such line.
_PEM_KEY = re.compile(rb"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]{1,200}?[A-Za-z0-9+/]{60}")
_PUTTY_KEY = re.compile(rb"Private-Lines: \d+\s+[A-Za-z0-9+/]{40}")
# The start of a binary key: a sequence, a version, and then an RSA modulus, an algorithm or an EC key.
_DER_KEY = re.compile(
    rb"\x30(?:\x82..|\x81.|[\x2e-\x7f])\x02\x01(?:\x00(?:\x02\x82|\x30.\x06)|\x01\x04[\x20\x30\x42])", re.S
)
_LONGEST_MATCH = 1024


def has_secret_name(path: str) -> bool:
    """Whether the name or a folder marks the file as a secret.

    `path` starts at the pack's folder, because the folders above a pack say nothing about its files.
    """
    parts = path.lower().split("/")
    for folder, inside in pairwise(parts):
        for name in _names_before_copying(folder):
            if _SECRET_FOLDER.fullmatch(name) and not _SAMPLE.search(folder):
                return True
            if name in _SECRET_IN_FOLDER and _matches(_SECRET_IN_FOLDER[name], inside):
                return True
    return _matches(_SECRET_NAME, parts[-1])


def may_hold_login(path: str) -> bool:
    """Whether it is a kind of settings file that is harmless unless a password or token is in it."""
    *folders, name = path.lower().split("/")
    in_such_a_folder = any(_matches(_FOLDER_THAT_MAY_LOG_IN, folder) for folder in folders)
    return _matches(_MAY_LOG_IN, name) or (in_such_a_folder and _matches(_SETTINGS_NAME, name))


def holds_secret(path: str, chunks: Iterable[bytes]) -> bool:
    """Whether the file holds a private key, or is a program's settings with a login in them."""
    may_log_in = may_hold_login(path)
    end_of_previous = b""
    for chunk in chunks:
        if not end_of_previous and _DER_KEY.match(chunk):
            return True
        # Without its NUL bytes, English text in UTF-16 or UTF-32 reads as ASCII.
        text = end_of_previous + chunk.replace(b"\0", b"")
        if _has_private_key(text) or (may_log_in and _LOGIN.search(text)):
            return True
        end_of_previous = text[-_LONGEST_MATCH:]
    return False


def _has_private_key(text: bytes) -> bool:
    return bool((b"PRIVATE KEY" in text and _PEM_KEY.search(text)) or _PUTTY_KEY.search(text))


def _matches(pattern: re.Pattern[str], name: str) -> bool:
    """Whether the name, or the name that it is a copy of, matches.

    A sample such as `.env.example` never does: it is there to be shared.
    """
    return not _SAMPLE.search(name) and any(map(pattern.fullmatch, _names_before_copying(name)))


def _names_before_copying(name: str) -> Iterator[str]:
    """`id_rsa copy 2` gives itself, `id_rsa copy` and `id_rsa`."""
    yield name
    while name and (mark := _COPY_MARK.search(name)):
        name = name[: mark.start()] + name[mark.end() :]
        yield name
