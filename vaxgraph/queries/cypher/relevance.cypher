// Collected tweets by day, relevance, and whether they match the context words.
MATCH (t:Tweet)
WHERE t.collected AND {{slice}}
RETURN t.day AS day, t.relevant AS relevant, t.in_context AS in_context, count(*) AS tweets
