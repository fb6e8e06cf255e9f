"""`spice-server serve`."""

import socket
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from spice_arena.terminal import note, say
from spice_arena_server.cli.common import DataOption, UrlOption, opened

if TYPE_CHECKING:
    from spice_arena_server.service import Service

HostOption = Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")]
PortOption = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]


def serve(
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    workers: Annotated[int, typer.Option(min=1, max=64, help="Above 1 needs PostgreSQL.")] = 1,
    root_path: Annotated[
        str,
        typer.Option(envvar="SPICE_ROOT_PATH", help="The path prefix behind a proxy, like /spice."),
    ] = "",
    data: DataOption = None,
    url: UrlOption = None,
) -> None:
    """Serve the competition."""
    from spice_arena_server.web import server

    root_path = root_path.rstrip("/")
    with opened(data, url) as service:
        server.check_options(service.database, workers, root_path)
        listener = server.listen(host, port)
        address = server.address_of(listener, root_path)
        say(f"Serving {service.database} at {address}")
        note(who_can_connect(listener, root_path))
        _offer_console(service, address)
        server.serve(service, listener, workers=workers, root_path=root_path)


def who_can_connect(listener: socket.socket, root_path: str = "") -> str:
    """Say which address other machines use, or how to let them in."""
    from spice_arena_server.addresses import network_addresses

    host, port = listener.getsockname()[:2]
    if host.startswith("127.") or host == "::1":
        return "Only this machine can connect. To let others in, add --host 0.0.0.0"
    if host != "0.0.0.0":
        return "Other machines can connect."
    if addresses := [f"http://{found}:{port}{root_path}" for found in network_addresses()]:
        return f"Other machines use {' or '.join(addresses)}"
    return "This machine is on no network, so no other can connect yet."


def _offer_console(service: "Service", address: str) -> None:
    from spice_arena_server.teams.accounts import rotate_host_token

    console = f"The host's console is at {address}/host"
    if service.current().host_token_hash:
        note(f"{console} (`spice-server host-token` replaces a lost token)")
    # Anything but a terminal may be a log.
    elif sys.stdout.isatty():
        say(f"{console}\nIts token, shown this once: {rotate_host_token(service)}")
    else:
        note(f"{console}; make its token with `spice-server host-token`")
