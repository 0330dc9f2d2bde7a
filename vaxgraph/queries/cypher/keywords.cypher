// Tweets that each keyword matches in each month.
MATCH (t:Tweet)
WHERE t.relevant AND {{slice}}
UNWIND t.keywords AS keyword
RETURN t.month AS month, keyword, count(*) AS tweets
