"""A virtual screen with a window manager, for the desktop app."""

import contextlib
import os
import subprocess

from processes import Process

WIDTH, HEIGHT = 1440, 900


class Display:
    def __init__(self, folder, number):
        self.folder = folder
        self.environment = {
            "DISPLAY": f":{number}",
            "XDG_RUNTIME_DIR": str(folder),
            "DBUS_SESSION_BUS_ADDRESS": "disabled:",
        }

    def xdotool(self, *arguments):
        """It fails for a window that is missing or closes meanwhile; callers try again."""
        return subprocess.run(
            ["xdotool", *map(str, arguments)], env=os.environ | self.environment, timeout=30,
            capture_output=True, text=True,
        ).stdout

    def find(self, title):
        return self.xdotool("search", "--onlyvisible", "--name", title).partition("\n")[0]

    def press(self, *keys):
        self.xdotool("key", "--delay", 0, *keys)

    def pixels(self, top, bottom):
        """Xvfb keeps the screen in a file: a header, then four bytes a pixel."""
        with (self.folder / "Xvfb_screen0").open("rb") as screen:
            screen.seek((top - HEIGHT) * WIDTH * 4, os.SEEK_END)
            return screen.read((bottom - top) * WIDTH * 4)


@contextlib.contextmanager
def virtual_display(folder):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24",
               "-nolisten", "tcp", "-fbdir", folder]
    with Process(command, folder, stdout=subprocess.PIPE) as screen:
        display = Display(folder, int(screen.stdout.readline()))
        command = ["openbox", "--startup", "touch managed"]
        with Process(command, folder, display.environment) as manager:
            manager.wait_until((folder / "managed").exists)
            yield display
