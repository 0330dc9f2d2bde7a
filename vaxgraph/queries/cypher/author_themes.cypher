// How often each author raised each theme.
MATCH (a:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}}
UNWIND t.themes AS theme
RETURN {{period}} AS month, a.id AS user_id, theme, count(*) AS tweets
