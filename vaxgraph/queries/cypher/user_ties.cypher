// Each interaction from or to one user. With OR for the two halves, Neo4j would read every tie.
{{interactions}} AND a.id = $user
RETURN t.month AS month, a.id AS source, b.id AS target, r.kind AS kind
UNION ALL
{{interactions}} AND b.id = $user
RETURN t.month AS month, a.id AS source, b.id AS target, r.kind AS kind
