"""Generated input names hosts, so server and tester run where there is nothing to reach."""

import ctypes
import fcntl
import socket
import struct

GET_FLAGS, SET_FLAGS, UP = 0x8913, 0x8914, 1
INTERFACE = struct.Struct("16sH22x")


def finish():
    """Brings up loopback in the namespaces that scripts/test-api has made. Stops anywhere else."""
    with socket.socket() as handle:
        for _, name in socket.if_nameindex():
            _, flags = INTERFACE.unpack(fcntl.ioctl(handle, GET_FLAGS, INTERFACE.pack(name.encode(), 0)))
            if flags & UP:
                raise SystemExit(f"The interface {name} is up, so this is no new namespace. Run `make test-api`.")
        fcntl.ioctl(handle, SET_FLAGS, INTERFACE.pack(b"lo", UP))
    # A name could still be looked up through the socket of nscd or systemd-resolved.
    if ctypes.CDLL(None).mount(b"tmpfs", b"/run", b"tmpfs", 0, None) != 0:
        raise SystemExit("Cannot hide /run.")
