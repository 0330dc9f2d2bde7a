// The collected tweets of a slice, to count by topic or to fit a topic model on.
MATCH (t:Tweet)
WHERE t.collected AND {{slice}}
RETURN t.id AS id, t.day AS day, t.month AS month, t.relevant AS relevant, t.stance AS stance
