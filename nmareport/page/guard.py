"""Decides which requests reach the page: only those that its one user's own browser makes."""

import secrets
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from werkzeug.wrappers import Response

_REFUSAL = (
    "nmareport does not answer this request.\n"
    "Use the whole address that it printed when it started. The address is new each time that it starts.\n"
)


class Guard:
    """Every address starts with a random token, so that no cookie is needed.

    A cookie would be sent to every other server on this computer too, since cookies take no account of ports.
    """

    def __init__(self, app: WSGIApplication) -> None:
        self._app = app
        self.token = secrets.token_urlsafe(24)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        token, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not (secrets.compare_digest(token.encode(), self.token.encode()) and _is_from_this_site(environ)):
            return Response(_REFUSAL, 403, mimetype="text/plain")(environ, start_response)
        return self._app({**environ, "SCRIPT_NAME": f"/{token}", "PATH_INFO": f"/{rest}"}, start_response)


def _is_from_this_site(environ: WSGIEnvironment) -> bool:
    """Another site can point its own name at this computer, or send a form here. The browser's headers tell both."""
    host, port = environ.get("HTTP_HOST"), environ["SERVER_PORT"]
    only_reads = environ["REQUEST_METHOD"] in ("GET", "HEAD")
    return (
        host in (f"127.0.0.1:{port}", f"localhost:{port}")
        and environ.get("HTTP_ORIGIN") in (None, f"http://{host}")
        and (only_reads or environ.get("HTTP_SEC_FETCH_SITE") in (None, "same-origin"))
    )
