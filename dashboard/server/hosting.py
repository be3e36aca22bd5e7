"""Who can reach this server, and so whether a model file may run code on it."""

from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil

PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")
"""How their names begin."""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_private(headers: Mapping[str, str]) -> bool:
    """Whether only this machine can reach the server, and the visitor with these headers came by no proxy."""
    # Ask the system, not the settings: uvicorn, for one, listens wherever its own flags say.
    sockets = psutil.Process().net_connections("tcp")
    listening = [one.laddr.ip for one in sockets if one.status == psutil.CONN_LISTEN]
    asked_for = urlsplit("//" + headers.get("Host", "")).hostname or ""
    is_direct = is_loopback(asked_for) and not any(name.lower().startswith(PROXY_HEADERS) for name in headers)
    return bool(listening) and all(map(is_loopback, listening)) and is_direct
