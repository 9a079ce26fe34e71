PRAGMA journal_mode = WAL;
CREATE TABLE artist (id INTEGER PRIMARY KEY, name varchar(9) COLLATE NOCASE UNIQUE);
CREATE TABLE track (id int PRIMARY KEY, artist_id int REFERENCES artist ON DELETE CASCADE ON UPDATE CASCADE,
    name varchar(20) DEFAULT 'new', price decimal(12, 2));
CREATE TABLE play (id int PRIMARY KEY, track_id int REFERENCES track ON DELETE SET NULL);
CREATE TABLE t (id INTEGER PRIMARY KEY, name text, parent int REFERENCES t ON DELETE CASCADE, twice AS (id * 2));
CREATE TABLE tag (name text, id int NOT NULL DEFAULT 1, data blob, PRIMARY KEY (name, id)) WITHOUT ROWID;
CREATE TABLE note (id int, name ANY) STRICT;
CREATE TRIGGER noted AFTER DELETE ON tag BEGIN INSERT INTO note VALUES (old.id, old.name); END;
CREATE VIEW cheap AS SELECT id, name FROM track WHERE price < 3;
INSERT INTO artist VALUES (1, 'Ada'), (2, 'Bo'), (3, 'Cy');
INSERT INTO track VALUES (1, 1, 'one', 1), (2, 1, 'two', 2.5), (3, 2, 'three', 3), (4, 3, NULL, 4);
INSERT INTO play VALUES (1, 1), (2, 3);
INSERT INTO t VALUES (1, 'root', NULL), (2, 'twig', 1), (3, 'leaf', 2);
INSERT INTO tag VALUES ('a', 1, x'00ff'), ('b', 2, NULL);
INSERT INTO note VALUES (1, 'x'), (2, 2.5);
