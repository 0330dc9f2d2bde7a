// The tweets of a slice, to draw a sample from or to correct by one.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}}
RETURN t.id AS id, t.day AS day
