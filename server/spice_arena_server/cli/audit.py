"""`spice-server audit`."""

from spice_arena.terminal import JsonFlag, print_json, print_table
from spice_arena_server.cli.common import DataOption, UrlOption, opened


def audit(json: JsonFlag = False, data: DataOption = None, url: UrlOption = None) -> None:
    """List everything that the host has done, the latest first."""
    from spice_arena_server.competition.audit import audit_log

    with opened(data, url, create=False) as service, service.reading() as tx:
        entries, settings = audit_log(tx.sql), tx.competition.settings
    if json:
        print_json(entries)
    else:
        rows = ((settings.show(e.at), e.actor, e.act, e.subject, e.detail) for e in entries)
        print_table(("time", "from", "act", "subject", "detail"), rows)
