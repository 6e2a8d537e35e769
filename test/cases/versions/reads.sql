-- name: whole-table
SELECT count(pad) FROM item;
-- name: bitmap
SELECT * FROM item WHERE shelf BETWEEN 20 AND 40 AND kind = 3;
-- name: list-of-neighbours
SELECT id FROM item WHERE id IN (1000, 1003, 1006, 1009, 1012, 1015, 1018, 1021, 1024, 1027, 1030, 1033, 1036, 1039, 1042, 1045, 1048, 1051, 1054, 1057, 1060, 1063, 1066, 1069, 1072, 1075, 1078, 1081, 1084, 1087, 1090, 1093, 1096, 1099, 1102, 1105, 1108, 1111, 1114, 1117);
-- name: list-on-a-later-key
SELECT shelf, kind FROM item WHERE shelf < 150 AND kind IN (3, 4, 5) ORDER BY shelf, kind LIMIT 200;
-- name: or
SELECT * FROM item WHERE id = 5 OR id = 7 OR id = 9000;
-- name: no-leading-key
SELECT shelf FROM item WHERE kind = 7;
-- name: null-test
SELECT * FROM item WHERE kind IS NULL;
-- name: run-condition
SELECT * FROM (SELECT *, row_number() OVER (ORDER BY id) AS place FROM item) numbered WHERE place <= 10;
-- name: anti-join
SELECT * FROM shelf WHERE NOT EXISTS (SELECT FROM item WHERE length(item.pad) = shelf.id);
-- name: correlated-in
SELECT * FROM shelf WHERE id < 20 AND id + 1 IN (SELECT kind FROM item WHERE item.shelf = shelf.id);
-- name: self-join
SELECT * FROM item a JOIN item b USING (id) WHERE a.id < 1000;
-- name: backward
SELECT * FROM item ORDER BY id DESC LIMIT 5000;
