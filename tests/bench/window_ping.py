"""Asks a window whether it responds, as window managers do. Qt answers on its GUI thread."""

import contextlib
import ctypes
import select
import time
from ctypes import c_char_p, c_int, c_long, c_ulong, c_void_p

from processes import PATIENCE_SECONDS, Failure

CLIENT_MESSAGE = 33
STRUCTURE_NOTIFY = 1 << 17


class Event(ctypes.Structure):
    """XClientMessageEvent, padded to the size of any XEvent."""

    _fields_ = [
        ("type", c_int), ("serial", c_ulong), ("send_event", c_int), ("display", c_void_p),
        ("window", c_ulong), ("message_type", c_ulong), ("format", c_int), ("data", c_long * 24),
    ]


@contextlib.contextmanager
def pinger(display, window):
    """Yields a function that pings the window and returns the seconds until its answer."""
    xlib = ctypes.CDLL("libX11.so.6")
    xlib.XOpenDisplay.restype = c_void_p
    server = c_void_p(xlib.XOpenDisplay(c_char_p(display.environment["DISPLAY"].encode())))
    protocols, ping = (xlib.XInternAtom(server, n, 0) for n in (b"WM_PROTOCOLS", b"_NET_WM_PING"))
    # Qt sends the answer to the root window.
    xlib.XSelectInput(server, c_ulong(xlib.XDefaultRootWindow(server)), c_long(STRUCTURE_NOTIFY))
    question = Event(CLIENT_MESSAGE, window=window, message_type=protocols, format=32)
    question.data[:3] = ping, 0, window

    def round_trip():
        started, event = time.perf_counter(), Event()
        xlib.XSendEvent(server, c_ulong(window), 0, c_long(0), ctypes.byref(question))
        while event.type != CLIENT_MESSAGE or event.data[:3] != question.data[:3]:
            while not xlib.XPending(server):
                if not select.select([xlib.XConnectionNumber(server)], [], [], PATIENCE_SECONDS)[0]:
                    raise Failure("The window does not answer")
            xlib.XNextEvent(server, ctypes.byref(event))
        return time.perf_counter() - started

    try:
        yield round_trip
    finally:
        xlib.XCloseDisplay(server)
