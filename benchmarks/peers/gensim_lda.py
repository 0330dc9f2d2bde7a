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
cpu = time.process_time()
# The Persian study tried 6 to 12 passes. With eval_every, gensim would spend time on perplexity.
model = LdaModel(bags, int(topics), dictionary, passes=10, eval_every=None, random_state=0)
found = {
    "version": version("gensim"),
    "cpu_seconds": time.process_time() - cpu,
    "words": [dictionary[number] for number in range(len(dictionary))],
    "chances": model.get_topics().tolist(),
}
for measure in ("c_v", "u_mass"):
    scorer = CoherenceModel(model, texts=texts, coherence=measure, topn=10, processes=1)
    found[measure] = float(scorer.get_coherence())
Path(target).write_text(json.dumps(found), "utf-8")
