// The same rows for some users and months, from the ties that an update of Neo4j has written.
{{scope}}
MATCH (a)-[i:INTERACTED]-(b:User)
WHERE i.month IN months AND i.vaxgraph
WITH i.month AS month, i.weight AS weight, startNode(i) = a AS sent,
     a.id AS user_id, b.id AS partner
