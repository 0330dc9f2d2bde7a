// The themes of each tweet that has a stance.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}} AND t.stance IS NOT NULL
RETURN t.id AS id, t.day AS day, t.stance AS stance, t.themes AS themes
