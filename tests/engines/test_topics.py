"""Topics in Neo4j: the same answers, and an analyst's additions outlive a change of model."""

from tests.engines.test_browser import ON_TOPICS, ask, check_the_reference
from tests.kit import records, study_of
from tests.topic_study.planted import planted_tweets, subjects


def test_topics_follow_the_study(server, tmp_path):
    rows = planted_tweets(250)
    study = study_of(tmp_path, rows)
    listed = study.topics_fit(topics=5, all_tweets=True, name="wide")
    arm = subjects(listed)["arm"]

    def answers():
        frames = study.topics_list(), study.stance(topic=arm), study.influencers(topic=arm)
        return [(frame.to_csv(), frame.attrs) for frame in frames]

    embedded = answers()
    server.run("CREATE (:Topic {id: 'mine'}), (:Topic {id: 'mine'})")
    study.neo4j_connect(server.address)
    assert answers() == embedded
    check_the_reference(study)
    topics, sides, picture = (ask(study, question) for question in ON_TOPICS)
    assert topics == [
        row | {"words": list(row["words"])} for row in records(listed[list(topics[0])])
    ]
    march = records(study.topics_show(view="stance", month="2021-03"))
    assert {(row["stance"], row["topic"]): row["tweets"] for row in sides} == {
        (row["stance"], row["topic"]): row["tweets"]
        for row in march
        if row["tweets"] and row["stance"] != "neutral"
    }
    assert len(picture) == 25
    assert server.run("MATCH (t:Tweet {topic: $arm}) RETURN t.id ORDER BY t.id", arm=arm) == sorted(
        [row["id"]] for row in rows if row["subject"] == "arm"
    )

    server.run("MATCH (k:Topic {topic: $arm}) SET k.note = 'check'", arm=arm)
    study.topics_rename(arm, "Sore arms")
    assert server.run("MATCH (k:Topic {note: 'check'}) RETURN k.name") == [["Sore arms"]]

    study.topics_remove("wide", force=True)
    assert server.run("MATCH (k:Topic) RETURN k.id") == [["mine"], ["mine"]]
    assert server.run("MATCH (k:VaxgraphRetired) RETURN k.was, k.note") == [["Topic", "check"]]
    assert server.run("MATCH (t:Tweet) RETURN count(t.topic)") == [[0]]
