// Scores have four decimals. Adding them as whole numbers gives the same sum in any order.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}}
RETURN t.day AS day, t.lang AS lang, count(*) AS tweets,
       count(t.happiness) AS happiness_tweets,
       sum(floor(t.happiness * 10000.0 + 0.5)) AS happiness,
       sum(floor(t.happiness * t.happiness * 10000.0 + 0.5)) AS happiness_squares,
       count(t.anger) AS anger_tweets,
       sum(floor(t.anger * 10000.0 + 0.5)) AS anger,
       sum(floor(t.anger * t.anger * 10000.0 + 0.5)) AS anger_squares
