-- The demo shop. Every row is computed from its number, so each copy is the same.

CREATE TABLE customers (
    id INTEGER PRIMARY KEY,
    company TEXT NOT NULL UNIQUE,
    country TEXT NOT NULL,
    tier TEXT NOT NULL DEFAULT 'standard' CHECK (tier IN ('standard', 'silver', 'gold')),
    joined_on TEXT NOT NULL DEFAULT CURRENT_DATE
);

CREATE TABLE products (
    id INTEGER PRIMARY KEY,
    sku TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    category TEXT NOT NULL,
    price_cents INTEGER NOT NULL CHECK (price_cents > 0),
    stock INTEGER NOT NULL DEFAULT 0 CHECK (stock >= 0)
);

CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    status TEXT NOT NULL DEFAULT 'placed' CHECK (status IN ('placed', 'shipped', 'delivered', 'cancelled')),
    placed_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    note TEXT
);
CREATE INDEX orders_by_customer ON orders (customer_id);

CREATE TABLE order_items (
    order_id INTEGER NOT NULL REFERENCES orders (id) ON DELETE CASCADE,
    product_id INTEGER NOT NULL REFERENCES products (id),
    quantity INTEGER NOT NULL CHECK (quantity > 0),
    price_cents INTEGER NOT NULL,
    PRIMARY KEY (order_id, product_id)
);
CREATE INDEX order_items_by_product ON order_items (product_id);

CREATE TABLE stock_movements (
    id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products (id),
    change INTEGER NOT NULL,
    reason TEXT NOT NULL,
    moved_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

CREATE VIEW order_totals AS
SELECT o.id AS order_id, c.company, o.status, sum(i.quantity * i.price_cents) AS total_cents
FROM orders o
JOIN customers c ON c.id = o.customer_id
JOIN order_items i ON i.order_id = o.id
GROUP BY o.id;

INSERT INTO customers (company, country, tier, joined_on)
SELECT place.value || ' ' || trade.value,
       '["DE","FR","GB","JP","NL","SE","US"]' ->> ((place.key * 5 + trade.key * 3) % 7),
       '["standard","standard","standard","silver","gold"]' ->> ((place.key * 7 + trade.key) % 5),
       date('2024-01-08', '+' || (place.key * 31 + trade.key * 2) || ' days')
FROM json_each('["Harbour","Hillside","Old Town","Riverside","Market Street","Lakeview","Station",
                 "Corner","Meadow","Northgate","Bridge","Garden","Lighthouse","Orchard","Summit",
                 "Canal","Forest","Island","Valley","Windmill"]') place,
     json_each('["Café","Bakery","Bistro","Hotel","Tea Room","Deli","Bookshop","Canteen","Grocer",
                 "Guesthouse"]') trade;

INSERT INTO products (sku, name, category, price_cents, stock)
SELECT printf('%s-%03d', upper(substr(kind.value ->> 1, 1, 3)), kind.key * 10 + origin.key + 1),
       origin.value || ' ' || (kind.value ->> 0),
       kind.value ->> 1,
       (kind.value ->> 2) + (origin.key * 137 % 9) * 50,
       (kind.key * 53 + origin.key * 29 + 12) % 180
FROM json_each('[["black tea","tea",690],["green tea","tea",790],["white tea","tea",1290],
                 ["espresso beans","coffee",1190],["filter coffee","coffee",990],
                 ["cocoa","pantry",590],["honey","pantry",740],["cane sugar","pantry",340]]') kind,
     json_each('["Kenyan","Indian","Vietnamese","Rwandan","Javanese","Peruvian","Nepalese",
                 "Tanzanian","Colombian","Ugandan"]') origin;

WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1200)
INSERT INTO orders (customer_id, status, placed_at, note)
SELECT (n * n * 7 + n * 13) % 199 + 1,
       CASE WHEN n % 23 = 0 THEN 'cancelled' WHEN n > 1160 THEN 'placed'
            WHEN n > 1100 THEN 'shipped' ELSE 'delivered' END,
       datetime('2025-10-01 08:00', '+' || (n * 509 + n * n % 311) || ' minutes'),
       CASE n % 17 WHEN 0 THEN 'Deliver before 9:00' WHEN 5 THEN 'Leave at the back door' END
FROM numbers;

INSERT INTO order_items (order_id, product_id, quantity, price_cents)
SELECT o.id, p.id, (o.id + line.value * 5) % 12 + 1, p.price_cents
FROM orders o
JOIN json_each('[0,1,2,3]') line ON line.value <= o.id % 4
JOIN products p ON p.id = (o.id * o.id % 83 + line.value * 19) % 80 + 1;

INSERT INTO stock_movements (product_id, change, reason, moved_at)
SELECT id, stock, 'opening stock', '2025-10-01 07:00:00' FROM products;
