// Who addressed whom, and how often.
{{interactions}}
WITH {{period}} AS month, a, b, count(*) AS weight,
     count(CASE WHEN r.kind = 'mention' THEN 1 END) AS mentions,
     count(CASE WHEN r.kind = 'reply' THEN 1 END) AS replies
RETURN month, a.id AS source, b.id AS target, weight, mentions, replies
