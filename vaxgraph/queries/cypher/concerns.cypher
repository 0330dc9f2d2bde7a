// Anti tweets by day, and by the concerns that they voice.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}} AND t.stance = 'anti'
RETURN t.day AS day, t.concerns AS concerns, count(*) AS tweets
