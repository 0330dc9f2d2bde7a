// Every tweet that has an author and a stance.
MATCH (u:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}} AND t.stance IS NOT NULL
RETURN t.id AS tweet, t.day AS day, u.id AS user_id, t.stance AS stance
