// Tweets by day, language, stance and the source of that label.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}}
RETURN t.day AS day, t.lang AS lang, t.stance AS stance, t.stance_source AS source,
       count(*) AS tweets
