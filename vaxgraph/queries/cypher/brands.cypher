// Tweets that name each brand, by stance.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}}
UNWIND t.brands AS brand
RETURN brand, t.stance AS stance, count(*) AS tweets
