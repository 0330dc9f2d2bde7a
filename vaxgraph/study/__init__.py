"""The Python interface. Each command calls the method of the same name."""

from vaxgraph.study.comparison import Comparison
from vaxgraph.study.content import Content
from vaxgraph.study.exports import Exports
from vaxgraph.study.labels import Labels
from vaxgraph.study.loading import Loading
from vaxgraph.study.models import Models
from vaxgraph.study.neo4j import Neo4j
from vaxgraph.study.network import Network
from vaxgraph.study.stance import Stance
from vaxgraph.study.summaries import Summaries
from vaxgraph.study.topics import Topics


class Study(
    Loading, Content, Stance, Labels, Models, Network, Comparison, Topics, Summaries, Exports, Neo4j
):
    """A folder of posts, and the analyses of it.

    Each method returns a pandas frame whose `attrs["notes"]` says what to know before quoting it.
    Analyses take a slice as keywords: since, until, month, lang, stance, theme, brand, topic,
    ties, retweets, drop_repeated, drop_one_word and drop_coordinated. Each first runs the stages
    that are out of date.
    """
