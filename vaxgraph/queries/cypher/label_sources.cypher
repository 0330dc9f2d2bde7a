// Where each author's stance labels come from.
MATCH (a:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}} AND t.stance IS NOT NULL
RETURN {{period}} AS month, a.id AS user_id, t.lang AS lang, t.stance_source AS source,
       count(*) AS tweets
