"""Each month's top users by twitter-explorer's library: TWEETS.csv, in the twitwi format.

It has no ranks or classes, and its network of mentions leaves out those made in a reply. So both
networks are built, as the whole question needs, and only the ranking by replies can be checked.
"""

import json
import sys

import pandas as pd
from ranking import leaders
from twitterexplorer.helpers import load_data
from twitterexplorer.networks import InteractionNetwork

tweets = load_data(sys.argv[1])
months = pd.to_datetime(tweets["timestamp_utc"], unit="s").dt.to_period("M")
rows = []
# Its own `starttime` and `endtime` would copy and group the whole table for each month.
for month, own in tweets.groupby(months):
    for kind in ("mention", "reply"):
        network = InteractionNetwork()
        network.build_network(own, kind)
    graph = network._graph
    degrees = graph.as_undirected().degree()
    rows += leaders(str(month), zip(graph.vs["name"], degrees, graph.degree(), strict=True))
print(json.dumps({"replies only": rows}))
