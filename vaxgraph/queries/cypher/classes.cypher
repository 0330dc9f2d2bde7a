// Each author's class. The majority is compared in whole numbers, so 3 of 5 is not above 60%.
{{scope}}
MATCH (a:User)-[:POSTED]->(t:Tweet)
WHERE t.relevant AND {{slice}} AND {{author}}
WITH {{period}} AS month, a.id AS user_id, count(*) AS tweets, count(t.stance) AS labelled,
     count(CASE WHEN t.stance = 'anti' THEN 1 END) AS anti,
     count(CASE WHEN t.stance = 'neutral' THEN 1 END) AS neutral,
     count(CASE WHEN t.stance = 'pro' THEN 1 END) AS pro
RETURN month, user_id, tweets, anti, neutral, pro,
       CASE WHEN labelled = 0 THEN 'unclassified'
            WHEN 100 * anti > labelled * $majority THEN 'anti'
            WHEN 100 * neutral > labelled * $majority THEN 'neutral'
            WHEN 100 * pro > labelled * $majority THEN 'pro'
            WHEN anti = 0 THEN 'pro'
            WHEN pro = 0 THEN 'anti'
            ELSE 'mixed' END AS class
