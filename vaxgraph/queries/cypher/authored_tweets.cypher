// The tweets that give their authors' classes.
MATCH (a:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}} AND {{author}}
RETURN t.id AS id, t.month AS month
