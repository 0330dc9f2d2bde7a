// Which collected tweets the slice holds.
MATCH (t:Tweet)
WHERE t.collected AND {{slice}}
RETURN t.id AS id, t.relevant AS relevant
