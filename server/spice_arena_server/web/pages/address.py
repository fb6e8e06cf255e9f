"""The address that pages tell people to use."""

import re
from dataclasses import dataclass
from ipaddress import ip_address

from starlette.requests import Request

from spice_arena_server.competition.settings import Settings

# Addresses go into lines that people paste into a shell, and anyone can send a Host header.
_PLAIN_HOST = re.compile(r"(?P<name>[A-Za-z0-9][\w.-]*|\[[0-9A-Fa-f:]+\])(:\d{1,5})?", re.ASCII)


@dataclass(frozen=True)
class Address:
    """``url`` has the path prefix and no final slash."""

    url: str
    this_machine_only: bool = False


def address_of(request: Request, settings: Settings) -> Address:
    """Give the browser's own address, unless that is localhost and the network has a better one."""
    if settings.address:
        return Address(settings.address.rstrip("/"))
    scheme, root_path = request.scope["scheme"], request.scope.get("root_path", "")
    own_ip, port = request.scope["server"]
    host = _PLAIN_HOST.fullmatch(request.headers.get("host", ""))
    name, netloc = (host["name"], host[0]) if host else (own_ip, _netloc(own_ip, port))
    if not _is_local(name.strip("[]")):
        return Address(f"{scheme}://{netloc}{root_path}")
    if outside := _outside_ip(request, port):
        return Address(f"http://{_netloc(outside, port)}{root_path}")
    return Address(f"{scheme}://{netloc}{root_path}", this_machine_only=True)


def _netloc(ip: str, port: int) -> str:
    return f"[{ip}]:{port}" if ":" in ip else f"{ip}:{port}"


def _is_local(name: str) -> bool:
    try:
        return ip_address(name).is_loopback or ip_address(name).is_unspecified
    except ValueError:
        return name.lower().rpartition(".")[2] == "localhost"


def _outside_ip(request: Request, port: int) -> str | None:
    """Find where other machines reach this server, if it listens for them."""
    import psutil

    from spice_arena_server.addresses import network_addresses

    state = request.app.state
    if not hasattr(state, "listens_everywhere"):
        state.listens_everywhere = any(
            found.status == psutil.CONN_LISTEN and found.laddr in (("0.0.0.0", port), ("::", port))
            for found in psutil.Process().net_connections("tcp")
        )
    return next(iter(network_addresses()), None) if state.listens_everywhere else None
