"""The definitions again, in plain Python and NetworkX, working from the demo's planted truth."""

from collections import Counter, defaultdict

import networkx as nx


def relevant_posts(demo):
    posts = demo.posts.filter(relevant=True).to_dicts()
    for post in posts:
        post["day"] = post["created_at"].date().isoformat()
        post["month"] = post["day"][:7]
    return posts


def interactions(posts, kinds=("mention", "reply")):
    for post in posts:
        targets = {
            "mention": post["mentions"],
            "reply": [post["reply_to_user_id"]],
            "retweet": [post["retweet_of_user_id"]],
        }
        for target in {user for kind in kinds for user in targets[kind]} - {None, post["user_id"]}:
            yield post["user_id"], target


def user_class(stances):
    counts = Counter(stances)
    if not counts:
        return "unclassified"
    stance, most = counts.most_common(1)[0]
    if most * 5 > counts.total() * 3:
        return stance
    return "pro" if not counts["anti"] else "anti" if not counts["pro"] else "mixed"


def classes(posts):
    stances = defaultdict(list)
    for post in posts:
        if not post["is_retweet"]:
            stances[post["user_id"]].append(post["stance"])
    return {user: user_class(found) for user, found in stances.items()}


def by_month(posts):
    months = defaultdict(list)
    for post in posts:
        months[post["month"]].append(post)
    return dict(sorted(months.items()))


def influencers(posts, top, kinds=("mention", "reply")):
    for month, own in by_month(posts).items():
        every = nx.MultiDiGraph(list(interactions(own, kinds)))
        directed, plain, known = nx.DiGraph(every), nx.Graph(every), classes(own)
        order = sorted(plain, key=lambda user: (-plain.degree[user], -every.degree[user], user))
        for rank, user in enumerate(order[:top], 1):
            yield {
                "month": month,
                "rank": rank,
                "user_id": user,
                "degree": plain.degree[user],
                "in_degree": directed.in_degree[user],
                "out_degree": directed.out_degree[user],
                "interactions": every.degree[user],
                "class": known.get(user, "unclassified"),
            }


def measures(graph, groups):
    distances = [
        distance
        for _, reached in nx.all_pairs_shortest_path_length(graph)
        for distance in reached.values()
        if distance
    ]
    labelled = graph.subgraph(user for user in graph if groups.get(user)).copy()
    nx.set_node_attributes(labelled, groups, "group")
    return {
        "in_degree": sum(degree for _, degree in graph.in_degree) / len(graph),
        "density": nx.density(graph),
        "clustering": nx.average_clustering(graph.to_undirected()),
        "path_length": sum(distances) / len(distances),
        "homophily": nx.attribute_assortativity_coefficient(labelled, "group"),
    }


def comparison(posts, split, most_users=350):
    halves = [[p for p in posts if p["day"] < split], [p for p in posts if p["day"] >= split]]
    graphs = [nx.MultiDiGraph(list(interactions(half))) for half in halves]
    threshold = 1
    while any(sum(d >= threshold for _, d in graph.degree) > most_users for graph in graphs):
        threshold += 1
    kept = [nx.DiGraph(g.subgraph(u for u, d in g.degree if d >= threshold)) for g in graphs]
    return threshold, *(measures(g, classes(half)) for g, half in zip(kept, halves, strict=True))
