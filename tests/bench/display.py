"""A virtual screen with a window manager, for the desktop app."""

import contextlib
import subprocess

from processes import Process


@contextlib.contextmanager
def virtual_display(folder):
    """Yields the environment of a program that is to show there."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"]
    with Process(command, folder, stdout=subprocess.PIPE) as screen:
        environment = {
            "DISPLAY": f":{int(screen.stdout.readline())}",
            "XDG_RUNTIME_DIR": str(folder),
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        }
        with Process(["openbox", "--startup", "touch managed"], folder, environment) as manager:
            manager.wait_until((folder / "managed").exists)
            yield environment
