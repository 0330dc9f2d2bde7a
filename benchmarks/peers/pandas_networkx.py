"""Each month's top users with their classes, in pandas and NetworkX: TWEETS.csv.

It trusts the file's ids, and reads only the columns that it needs, which leaves out the text.
"""

import json
import sys

import networkx as nx
import numpy as np
import pandas as pd
from ranking import leaders

NEEDED = ["id", "user_id", "created_at", "mention_ids", "reply_to_user_id", "retweet_of_id"]

tweets = pd.read_csv(sys.argv[1], usecols=[*NEEDED, "stance"], dtype=str).drop_duplicates("id")
tweets = tweets[tweets["retweet_of_id"].isna()]
tweets["month"] = tweets["created_at"].str[:7]

counts = tweets.groupby(["month", "user_id", "stance"]).size().unstack(fill_value=0)
clear = counts.max(axis=1) * 5 > counts.sum(axis=1) * 3
rules = [clear, counts["anti"] == 0, counts["pro"] == 0]
classes = pd.Series(np.select(rules, [counts.idxmax(axis=1), "pro", "anti"], "mixed"), counts.index)

targets = pd.concat(
    [tweets["mention_ids"].dropna().str.split().explode(), tweets["reply_to_user_id"].dropna()]
)
ties = tweets[["id", "month", "user_id"]].join(targets.astype(str).rename("target"), how="inner")
ties = ties[ties["user_id"] != ties["target"]].drop_duplicates(["id", "target"])
ends, ordered = (ties["user_id"], ties["target"]), ties["user_id"] < ties["target"]
ties = ties.assign(low=ends[0].where(ordered, ends[1]), high=ends[1].where(ordered, ends[0]))
weights = ties.groupby(["month", "low", "high"]).size().reset_index(name="weight")

rows = []
for month, edges in weights.groupby("month"):
    graph = nx.from_pandas_edgelist(edges, "low", "high", "weight")
    strength = graph.degree(weight="weight")
    rows += leaders(month, ((user, degree, strength[user]) for user, degree in graph.degree))
for row in rows:
    row["class"] = classes.get((row["month"], row["user_id"]), "unclassified")
print(json.dumps({"every month": rows}))
