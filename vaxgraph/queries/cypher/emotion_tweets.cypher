// The tweets whose words are read from the study's folder.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}}
RETURN t.id AS id, t.day AS day
