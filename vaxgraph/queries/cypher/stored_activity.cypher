// Every stored monthly result.
MATCH (u:User)-[s:ACTIVE_IN]->(m:Month)
RETURN u.id AS source, m.id AS target, s.class AS class, s.tweets AS tweets, s.anti AS anti,
       s.neutral AS neutral, s.pro AS pro, s.degree AS degree, s.in_degree AS in_degree,
       s.out_degree AS out_degree, s.interactions AS interactions, s.rank AS rank
