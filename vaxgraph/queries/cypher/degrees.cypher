// Each user's distinct partners and interactions in each month.
{{exchanges}}
WITH month, user_id, partner, sum(weight) AS exchanged,
     count(CASE WHEN sent THEN 1 END) AS outward, count(*) AS directions
RETURN month, user_id, count(*) AS degree, sum(directions - outward) AS in_degree,
       sum(outward) AS out_degree, sum(exchanged) AS interactions
