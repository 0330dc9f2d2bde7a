"""Each month's top users by twarc-network: FOLDER, which has a file of tweets for each month.

The package has no periods, ranks or classes. It builds the graphs, and this script ranks them.
"""

import json
import sys
from pathlib import Path

from ranking import leaders
from twarc_network import get_graph

rows = []
for path in sorted(Path(sys.argv[1]).iterdir()):
    with path.open(encoding="utf-8") as file:
        graph = get_graph(file, "users", ("reply", "mention"), id_as_label=True)
    # Its own weight counts a reply twice, since a reply also mentions the user whom it answers.
    strength = graph.degree(weight="mention")
    users = ((user, len({*graph.pred[user], *graph.succ[user]}), strength[user]) for user in graph)
    rows += leaders(path.stem, users)
print(json.dumps({"every month": rows}))
