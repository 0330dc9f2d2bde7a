// Every interaction, with its tweet.
{{interactions}}
RETURN t.id AS tweet, t.day AS day, t.month AS month, a.id AS source, b.id AS target
