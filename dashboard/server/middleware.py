"""What every request passes before Streamlit sees it."""

from secrets import token_urlsafe
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

BROWSER_COOKIE = "trepan_browser"


class BrowserMiddleware:
    """Marks each browser with a cookie, so that a link passed round a class does not pass on a visit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                cookie = f"{BROWSER_COOKIE}={token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        if scope["type"] == "websocket" and _is_from_another_site(HTTPConnection(scope)):
            # Streamlit would refuse it too, but only after asking a web service for this machine's address.
            await WebSocketClose()(scope, receive, send)
        elif scope["type"] == "http" and _is_new_browser(HTTPConnection(scope)):
            await self.app(scope, receive, send_with_cookie)
        else:
            await self.app(scope, receive, send)


def _is_from_another_site(request: HTTPConnection) -> bool:
    origin = request.headers.get("Origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("Host")


def _is_new_browser(request: HTTPConnection) -> bool:
    return BROWSER_COOKIE not in request.cookies and "text/html" in request.headers.get("Accept", "")
