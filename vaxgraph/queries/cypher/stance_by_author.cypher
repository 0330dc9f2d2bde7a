// The same counts for each author.
MATCH (u:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}}
RETURN u.id AS user_id, t.day AS day, t.stance AS stance, count(*) AS tweets
