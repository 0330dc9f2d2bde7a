"""gensim's LDA: TOKENS.json TOPICS OUT.json. It has an environment of its own."""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from gensim.corpora import Dictionary
from gensim.models import CoherenceModel, LdaModel

source, topics, target = sys.argv[1:]
texts = json.loads(Path(source).read_text("utf-8"))
dictionary = Dictionary(texts)
bags = [dictionary.doc2bow(text) for text in texts]
runs = []
# One pass is its default, and the Persian study tried 6 to 12.
for passes in (1, 10):
    cpu = time.process_time()
    # With eval_every, gensim would spend time on perplexity.
    model = LdaModel(bags, int(topics), dictionary, passes=passes, eval_every=None, random_state=0)
    run = {"passes": passes, "cpu_seconds": time.process_time() - cpu}
    for measure in ("c_v", "u_mass"):
        scorer = CoherenceModel(model, texts=texts, coherence=measure, topn=10, processes=1)
        run[measure] = float(scorer.get_coherence())
    runs.append(run | {"chances": model.get_topics().tolist()})
words = [dictionary[number] for number in range(len(dictionary))]
found = {"version": version("gensim"), "words": words, "runs": runs}
Path(target).write_text(json.dumps(found), "utf-8")
