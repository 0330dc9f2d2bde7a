// Each user's distinct partners and interactions in each month.
{{interactions}}
WITH t.month AS month, a.id AS source, b.id AS target, count(*) AS weight
UNWIND [true, false] AS sent
WITH month, weight, sent,
     CASE WHEN sent THEN source ELSE target END AS user_id,
     CASE WHEN sent THEN target ELSE source END AS partner
WITH month, user_id, partner, sum(weight) AS exchanged,
     count(CASE WHEN sent THEN 1 END) AS outward, count(*) AS directions
RETURN month, user_id, count(*) AS degree, sum(directions - outward) AS in_degree,
       sum(outward) AS out_degree, sum(exchanged) AS interactions
