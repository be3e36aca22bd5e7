"""What happens to an upload on its way to Streamlit."""

from contextlib import suppress

from starlette.formparsers import MultiPartParser
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send


def keep_uploads_in_memory() -> None:
    """Starlette would spool any over 1 MB to disk. Streamlit caps their size, and reads them whole anyway."""
    MultiPartParser.spool_max_size = 0  # no limit, as `SpooledTemporaryFile` reads it


class CutOffUploadMiddleware:
    """An upload that is cancelled, or loses its connection, is no fault to log with a traceback."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            await self.app(scope, receive, send)
