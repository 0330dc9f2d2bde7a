// Every network starts here. A row is one interaction: tweet t, from user a to user b.
MATCH (a:User)-[:POSTED]->(t:Tweet)-[r:{{tie_types}}]->(b:User)
WHERE t.relevant AND {{slice}} AND {{tie_kinds}} AND {{addressed}}
