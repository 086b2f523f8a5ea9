"""Downloads from a web server that we don't trust to be quick or brief."""

from __future__ import annotations

import time
import zlib
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

import httpx2

from skills_manager.base.language import tr
from skills_manager.base.problem import Problem
from skills_manager.library.network.git import without_credentials

SILENCE_SECONDS = 10
_LONGEST_WAIT, _TRIES, _MOST_REDIRECTS = 5, 3, 5


class Refused(Problem):
    """The server answered with an error status."""

    status = 0


class Unreachable(Problem):
    """The server gave no answer."""


def client(auth: httpx2.Auth | None = None) -> httpx2.Client:
    headers = {"User-Agent": "skills-manager", "Accept-Encoding": "gzip"}
    try:
        return httpx2.Client(auth=auth, headers=headers, timeout=SILENCE_SECONDS)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL):
        raise Problem(tr("The proxy or certificate settings of this machine can't be used.")) from None


def get(session: httpx2.Client, url: str, most_bytes: int, seconds: float) -> tuple[bytes, str]:
    """The body at `url`, and the address that it came from after redirects. A short `Retry-After` is waited for."""
    shown, deadline, tries, redirects = without_credentials(url), time.monotonic() + seconds, 1, 0
    try:
        while True:
            with session.stream("GET", url) as reply:
                if reply.is_success:
                    return _body(reply, most_bytes, deadline, shown), url
            if reply.next_request and (redirects := redirects + 1) <= _MOST_REDIRECTS:
                url = followed(url, str(reply.next_request.url))
                continue
            wait = _retry_after(reply)
            if wait is None or wait > _LONGEST_WAIT or (tries := tries + 1) > _TRIES:
                raise _refusal(reply.status_code, wait, shown)
            time.sleep(wait)
    except httpx2.TimeoutException:
        raise Unreachable(tr("The server did not answer in time."), path=shown, fix=tr("Try again later.")) from None
    except (httpx2.HTTPError, httpx2.InvalidURL, zlib.error, ValueError) as error:
        message = tr("It can't be fetched: {cause}.", cause=without_credentials(str(error))[:200].rstrip("."))
        raise Problem(message, path=shown, fix=tr("Check the address and the network.")) from None


def followed(url: str, link: str) -> str:
    """Where a link or redirect at `url` leads. It may not leave the web, or go from HTTPS to HTTP."""
    try:
        start = httpx2.URL(url)
        if (target := start.join(link)).scheme in ("https", start.scheme):
            return str(target)
    except (httpx2.InvalidURL, ValueError):
        pass
    raise Problem(tr("It points to an address that is not HTTPS."), path=without_credentials(url))


def _body(reply: httpx2.Response, most_bytes: int, deadline: float, shown: str) -> bytes:
    # Unpacked here, since the client would unpack a small chunk to any size.
    is_packed = reply.headers.get("Content-Encoding", "").lower() == "gzip"
    body, unpacker = bytearray(), zlib.decompressobj(16 + zlib.MAX_WBITS)
    for chunk in reply.iter_raw():
        body += unpacker.decompress(chunk, most_bytes + 1 - len(body)) if is_packed else chunk
        if max(len(body), reply.num_bytes_downloaded) > most_bytes:
            raise Problem(tr("The reply is over the limit of {limit} MiB.", limit=most_bytes >> 20), path=shown)
        if time.monotonic() > deadline:
            raise httpx2.ReadTimeout("")
    return bytes(body)


def _retry_after(reply: httpx2.Response) -> float | None:
    """The seconds that a busy server asks us to wait. It may give a number or a date."""
    value = reply.headers.get("Retry-After", "").strip() if reply.status_code in (429, 503) else ""
    try:
        if value.isdecimal():
            return int(value[:9])
        return max((parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError, OverflowError):
        return None


def _refusal(status: int, wait: float | None, shown: str) -> Refused:
    refusal = Refused(tr("The server answered with status {status}.", status=status), path=shown)
    refusal.status = status
    if wait is not None:
        refusal.fix = tr("It is busy. Try again in {seconds} seconds.", seconds=max(round(wait), 1))
    return refusal
