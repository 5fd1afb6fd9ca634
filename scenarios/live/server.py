"""Serves the live page to this machine alone."""

import os
import socket
import warnings
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from ...core.errors import InputError
from .watched import Viewing

HOST = "127.0.0.1"
_USUAL_PORT = 8765


def check_installed() -> None:
    if not all(map(find_spec, ("solara", "altair", "uvicorn"))):
        raise InputError("view needs the extra live. In a clone: pip install '.[live]'")


def serve(viewing: Viewing, port: int | None, announce: Callable[[str, list[str]], None]) -> None:
    """Until Ctrl-C. `announce` gets the page's address, and any notes."""
    # Solara reads these as it is imported. By default it reports each start to its makers.
    os.environ |= {
        "SOLARA_APP": f"{__package__}.page",
        "SOLARA_CHECK_HOOKS": "off",  # It warns of Mesa's own code.
        "SOLARA_MODE": "production",
        "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
        "SOLARA_THEME_SHOW_BANNER": "false",
    }
    warnings.filterwarnings("ignore", "Cookies with samesite")  # It is about embedded pages.
    with _listening(port) as listener:
        import uvicorn

        from . import page

        page.SERVED.append(viewing)
        from solara.server.starlette import app

        port = listener.getsockname()[1]
        config = uvicorn.Config(
            _OwnPagesOnly(app),
            log_level="warning",
            timeout_graceful_shutdown=2,
            proxy_headers=False,
        )
        announce(f"http://{HOST}:{port}", [] if has_scripts() else [_NO_SCRIPTS])
        uvicorn.Server(config).run([listener])


_NO_SCRIPTS = (
    "Solara's scripts are not on this machine yet. It fetches them once from cdn.jsdelivr.net, and "
    "without a connection the page stays blank. The extra live brings them along."
)


def has_scripts() -> bool:
    from solara.server import settings

    return any(settings.assets.proxy_cache_dir.glob("@widgetti/solara-vuetify*"))


def _listening(port: int | None) -> socket.socket:
    try:
        return socket.create_server((HOST, _USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listening(0)
        problem = os.strerror(error.errno or 0)
        raise InputError(f"cannot listen on port {port}: {problem}. Choose another.") from None


class _OwnPagesOnly:
    """Any site that is open in the browser can send requests to this machine. Those name another
    origin or host, and are refused."""

    def __init__(self, app: Any) -> None:
        self.app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        headers = {key: value.decode("latin-1") for key, value in scope.get("headers", ())}
        host = headers.get(b"host", "")
        is_own = headers.get(b"origin", f"http://{host}") == f"http://{host}"
        if scope["type"] == "lifespan" or (is_own and host.split(":")[0] in (HOST, "localhost")):
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await send({"type": "http.response.start", "status": 403})
            await send({"type": "http.response.body", "body": b"Forbidden"})
