// Each author's tweets, by stance.
MATCH (a:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}} AND {{author}}
RETURN {{period}} AS month, a.id AS user_id, count(*) AS tweets,
       count(CASE WHEN t.stance = 'anti' THEN 1 END) AS anti,
       count(CASE WHEN t.stance = 'neutral' THEN 1 END) AS neutral,
       count(CASE WHEN t.stance = 'pro' THEN 1 END) AS pro
