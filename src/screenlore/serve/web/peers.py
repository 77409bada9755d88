"""Telling this user's connections from those of the machine's other users, who share its loopback."""

from __future__ import annotations

import os
import socket
import struct
import sys
from collections import deque
from contextlib import suppress
from itertools import chain

import psutil

Address = tuple[str, int]

# From linux/netlink.h and linux/inet_diag.h.
_SOCK_DIAG, _BY_FAMILY, _REQUEST, _ANY, _LISTENING = 4, 20, 1, 0xFFFFFFFF, 10
_QUERY = struct.Struct("=IHHII BBxxI 2s2s16s16sIII")
_ANSWER = struct.Struct("=4xH10x xB62xII")
_recent_callers: deque[psutil.Process] = deque(maxlen=16)


def is_own(client: Address, server: Address) -> bool:
    """Whether the client's end of a loopback connection is this user's, or root's, who can read any key."""
    if sys.platform == "linux":
        with suppress(OSError, struct.error):  # some sandboxes have no netlink
            return _owner(client, server) in (os.geteuid(), 0)
    return _held_by_own_process(client, server)


def _owner(client: Address, server: Address) -> int | None:
    """Asks the kernel for the one socket. Listing them all, as psutil does, would hold up every call."""
    family = socket.AF_INET6 if ":" in client[0] else socket.AF_INET
    ports = (port.to_bytes(2, "big") for _, port in (client, server))
    hosts = (socket.inet_pton(family, host) for host, _ in (client, server))
    header = (_QUERY.size, _BY_FAMILY, _REQUEST, 0, 0)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _SOCK_DIAG) as kernel:
        kernel.send(_QUERY.pack(*header, family, socket.IPPROTO_TCP, _ANY, *ports, *hosts, 0, _ANY, _ANY))
        kind, state, user, inode = _ANSWER.unpack_from(kernel.recv(8192))
    if kind != _BY_FAMILY:
        raise OSError("The kernel did not describe the socket.")
    # A socket that has been closed has no inode, and is listed as root's.
    return user if inode and state != _LISTENING else None


def _held_by_own_process(client: Address, server: Address) -> bool:
    user = psutil.Process().username()
    for process in chain(tuple(_recent_callers), psutil.process_iter()):
        with suppress(psutil.Error):  # the process has ended, or is another user's
            if process.username() == user and any(
                (_plain(held.laddr), _plain(held.raddr)) == (client, server)
                for held in process.net_connections("tcp")
                if held.raddr
            ):
                if process not in _recent_callers:
                    _recent_callers.appendleft(process)
                return True
    return False


def _plain(address: Address) -> Address:
    return address[0].removeprefix("::ffff:"), address[1]
