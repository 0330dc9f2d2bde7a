// Each tie, seen from both of its ends.
{{interactions}}
WITH t.month AS month, a.id AS source, b.id AS target, count(*) AS weight
UNWIND [true, false] AS sent
WITH month, weight, sent,
     CASE WHEN sent THEN source ELSE target END AS user_id,
     CASE WHEN sent THEN target ELSE source END AS partner
