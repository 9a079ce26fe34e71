"""Say here what this extension is for."""

from typing import Any

from countersign.extension_api import Server, get_database

__version__ = "0.1"
SCOPES = ["db:read"]


def register(server: Server, config: dict[str, Any]) -> None:
    @server.tool(read_only=True)
    async def MODULE_example(number: int = 1) -> dict[str, Any]:
        """Have the database double a number.

        Args:
            number: What to double.
        """
        return await get_database().query("SELECT 2 * ? AS doubled", [number])
