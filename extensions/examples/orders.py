"""Places an order in the demo shop: the order, its items and the stock, all or nothing."""

from typing import Any

from countersign.extension_api import (
    Server,
    get_database,
    request_write_confirmation,
    why_not_confirmed,
)

__version__ = "1.0"
NAME = "Orders"
SCOPES = ["db:read", "db:write"]
CONFIG_SCHEMA = {
    "type": "object",
    "properties": {
        "max_total_cents": {
            "type": "integer",
            "minimum": 1,
            "default": 100000,
            "description": "Larger orders are refused without asking",
        }
    },
    "additionalProperties": False,
}


async def one_row(sql: str, key: object, what: str) -> list[Any]:
    result = await get_database().query(sql, [key])
    if not result.get("rows"):
        raise LookupError(result.get("error", f"There is no {what} {key!r}."))
    return list(result["rows"][0])


async def store_order(customer_id: int, lines: list[tuple[int, int, int]], note: str | None) -> int:
    async with get_database().transaction() as tx:
        order = await tx.write(
            "INSERT INTO orders (customer_id, note) VALUES (?, ?) RETURNING id", [customer_id, note]
        )
        order_id = int(order["rows"][0][0])
        for product_id, quantity, price in lines:
            # Stock and price may have changed while the person was deciding.
            taken = await tx.write(
                "UPDATE products SET stock = stock - ? "
                "WHERE id = ? AND stock >= ? AND price_cents = ?",
                [quantity, product_id, quantity, price],
            )
            if taken["row_count"] != 1:
                raise RuntimeError("A product's stock or price has changed. Nothing was ordered.")
            await tx.write(
                "INSERT INTO order_items VALUES (?, ?, ?, ?)",
                [order_id, product_id, quantity, price],
            )
            await tx.write(
                "INSERT INTO stock_movements (product_id, change, reason) VALUES (?, ?, ?)",
                [product_id, -quantity, f"order {order_id}"],
            )
    return order_id


def register(server: Server, config: dict[str, Any]) -> None:
    @server.tool
    async def place_order(
        customer_id: int, items: dict[str, int], note: str | None = None
    ) -> dict[str, int]:
        """Place an order, once a person approves it.

        Args:
            customer_id: The id in the table customers.
            items: The quantity for each SKU, such as {"TEA-001": 2}.
            note: For the delivery.
        """
        if not items or min(items.values()) < 1:
            raise ValueError("An order needs at least one item, each with a quantity from 1 on.")
        [company] = await one_row(
            "SELECT company FROM customers WHERE id = ?", customer_id, "customer"
        )
        details = {"Customer": company}
        lines = []
        for sku, quantity in items.items():
            product_id, name, price, stock = await one_row(
                "SELECT id, name, price_cents, stock FROM products WHERE sku = ?", sku, "product"
            )
            if quantity > stock:
                raise ValueError(f"Only {stock} of {sku} are in stock.")
            lines.append((product_id, quantity, price))
            details[sku] = f"{quantity} × {name}, {price / 100:.2f} each"

        total = sum(quantity * price for _, quantity, price in lines)
        if total > config["max_total_cents"]:
            raise ValueError(f"The total is above the limit of {config['max_total_cents']} cents.")
        details |= {"Total": f"{total / 100:.2f}", "Note": note or "None"}
        if not await request_write_confirmation("Place an order and take it from stock.", details):
            raise PermissionError(why_not_confirmed())
        return {"order_id": await store_order(customer_id, lines, note), "total_cents": total}
