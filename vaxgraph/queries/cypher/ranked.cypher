// The stored ranking of the default slice.
MATCH (u:User)-[s:ACTIVE_IN]->(m:Month)
WHERE s.rank <= $top AND m.id IN $ranked_months
RETURN m.id AS month, s.rank AS rank, u.id AS user_id, s.degree AS degree,
       s.in_degree AS in_degree, s.out_degree AS out_degree, s.interactions AS interactions,
       s.class AS class
