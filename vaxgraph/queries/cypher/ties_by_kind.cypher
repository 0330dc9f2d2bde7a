// Who addressed whom in each month, in which way, and how often.
{{interactions}}
WITH t.month AS month, a, b, r.kind AS kind, count(*) AS weight
RETURN month, a.id AS source, b.id AS target, kind, weight
