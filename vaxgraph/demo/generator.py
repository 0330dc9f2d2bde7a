"""Assemble a generated study."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from vaxgraph.core.errors import InputError, require_seed
from vaxgraph.core.shapes import TIME
from vaxgraph.demo.debate import NOBODY, draw_debate
from vaxgraph.demo.people import draw_people
from vaxgraph.demo.texts import draw_texts, look_up
from vaxgraph.demo.timeline import snowflakes
from vaxgraph.demo.twint import write_twint


@dataclass(frozen=True)
class Demo:
    """Invented tweets and users, with the truth about each. Ids are text.

    `posts`, in order of time: id, user_id, handle, name, created_at, conversation_id, relevant,
    mentions (user ids; never the author or the replied-to user, and none for a retweet),
    reply_to_id, reply_to_user_id, is_retweet, retweet_of_id, retweet_of_user_id, likes, text, lang,
    stance and theme (both null unless relevant), and topic: refusal, news, uptake or everyday.
    `relevant` says that a tweet holds a keyword. A tenth of the others are about the vaccine
    without naming it, and have one of the first three topics.

    `users`: id, handle, name, lang, camp, influencer, kind. Some never post or are never addressed.
    """

    posts: pl.DataFrame
    users: pl.DataFrame

    def write(self, path: Path, *, labelled: bool = False) -> None:
        """Write the tweets as a TWINT CSV file, with the true `stance` as well if `labelled`."""
        write_twint(self.posts, self.users, path, labelled=labelled)


def generate(tweets: int = 20_000, *, seed: int = 0, relevant_share: float = 0.7) -> Demo:
    """Return 16 months of tweets by three camps, in Persian and English.

    At `SPLIT` the pro share of tweets rises from about 29% to 49%, and homophily by camp falls from
    about 0.6 to 0.25. Each camp has one influencer in each language.
    """
    if tweets < 1:
        raise InputError(f"A demo cannot have {tweets} tweets. Ask for at least 1.")
    if not 0 <= relevant_share <= 1:
        raise InputError(f"The relevant share is {relevant_share}. Give a number from 0 to 1.")
    require_seed(seed)
    rng = np.random.default_rng(seed)
    people = draw_people(tweets, rng)
    debate = draw_debate(tweets, people, relevant_share, rng)
    ids = pl.Series(snowflakes(debate.seconds, rng)).cast(pl.String)
    authors = people.table.select("handle", "name", user_id="id")[debate.author]
    mentioned = (look_up(people.table["id"], users) for users in debate.mentioned)
    posts = pl.DataFrame(
        {
            "id": ids,
            **authors.select("user_id", "handle", "name").to_dict(),
            "created_at": pl.Series(debate.seconds * 1_000_000).cast(TIME),
            "conversation_id": ids.gather(debate.thread_starts()),
            "relevant": debate.relevant,
            "mentions": pl.select(pl.concat_list(mentioned).list.drop_nulls()).to_series(),
            "reply_to_id": look_up(ids, debate.replied),
            "reply_to_user_id": look_up(authors["user_id"], debate.replied),
            "is_retweet": debate.retweeted != NOBODY,
            "retweet_of_id": look_up(ids, debate.retweeted),
            "retweet_of_user_id": look_up(authors["user_id"], debate.retweeted),
            "likes": rng.poisson(people.popularity[debate.author] * rng.exponential(size=tweets)),
        }
    )
    # The texts come last, when the memory that the other columns needed is free again.
    return Demo(posts.hstack(draw_texts(debate, people, rng)), people.table)
