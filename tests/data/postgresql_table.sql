CREATE TYPE s.mood AS ENUM ('sad', 'o''k'); ALTER TYPE s.mood ADD VALUE 'bad' BEFORE 'sad';
CREATE TABLE s.a (id int GENERATED ALWAYS AS IDENTITY, gone int, mood s.mood,
    "Price" numeric(8, 2) DEFAULT 1.5 CONSTRAINT positive CHECK ("Price" > 0),
    twice int GENERATED ALWAYS AS (id * 2) STORED);
ALTER TABLE s.a DROP gone;
COMMENT ON TABLE s.a IS 'All'; COMMENT ON COLUMN s.a.mood IS 'Today';
CREATE INDEX some_a ON s.a ("Price", abs(id)) INCLUDE (mood) WHERE id > 1;
CREATE TRIGGER same BEFORE UPDATE ON s.a FOR EACH ROW
    EXECUTE FUNCTION suppress_redundant_updates_trigger();
INSERT INTO s.a (mood) VALUES (NULL), (NULL); ANALYZE s.a;
