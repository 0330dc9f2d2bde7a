"""Reading a whole Neo4j graph, to compare it with another."""

import neo4j

from vaxgraph.graph.local import LocalServer


def run_on(address, login, cypher, **parameters):
    with (
        neo4j.GraphDatabase.driver(address, auth=login, notifications_min_severity="OFF") as driver,
        driver.session() as session,
    ):
        return session.run(cypher, parameters).values()


def local_login(study):
    server = LocalServer(study.path / "neo4j")
    return server.running().address, server.credentials()


def whole_graph(address, login):
    nodes = "MATCH (n) WHERE NOT n:VaxgraphStudy RETURN labels(n), properties(n)"
    relationships = """MATCH (a)-[r]->(b)
        RETURN [a.id, '-' + type(r), '>' + coalesce(b.id, b.name)], properties(r)"""
    return sorted(
        repr((sorted(names), sorted(properties.items())))
        for cypher in (nodes, relationships)
        for names, properties in run_on(address, login, cypher)
    )
