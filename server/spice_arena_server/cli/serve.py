"""`spice-server serve`."""

from typing import Annotated

import typer

from spice_arena.terminal import say
from spice_arena_server.cli.common import DataOption, UrlOption, opened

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
        say(f"Serving {service.database} at {server.address_of(listener, root_path)}")
        server.serve(service, listener, workers=workers, root_path=root_path)
