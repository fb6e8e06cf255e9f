"""The addresses by which other machines may reach this one."""

import socket
from ipaddress import IPv4Address

import psutil

# Bridges of containers and virtual machines lead nowhere that students are.
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vboxnet", "vmware", "virtualbox")


def network_addresses() -> list[str]:
    """List the IPv4 addresses of the interfaces that are up, the likeliest to work first."""
    states = psutil.net_if_stats()
    found = [
        (name.lower().startswith(("tun", "utun", "wg", "bridge")), IPv4Address(address.address))
        for name, addresses in psutil.net_if_addrs().items()
        if name in states and states[name].isup and not name.lower().startswith(_VIRTUAL)
        for address in addresses
        if address.family == socket.AF_INET
    ]
    ordered = sorted(found, key=lambda each: (each[1].is_link_local, each[0]))
    return [str(address) for _, address in ordered if not address.is_loopback]
