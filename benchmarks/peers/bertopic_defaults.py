"""BERTopic with its defaults: TEXTS.json LANGUAGE OUT.json. It has an environment of its own."""

import json
import sys
import time
from importlib.metadata import version
from pathlib import Path

from bertopic import BERTopic

source, language, target = sys.argv[1:]
texts = json.loads(Path(source).read_text("utf-8"))
wall, cpu = time.perf_counter(), time.process_time()
model = BERTopic(language=language)
labels, _ = model.fit_transform(texts)
found = {
    "version": version("bertopic"),
    "seconds": time.perf_counter() - wall,
    "cpu_seconds": time.process_time() - cpu,
    "labels": [int(label) for label in labels],
    "words": {topic: [word for word, _ in words] for topic, words in model.get_topics().items()},
}
Path(target).write_text(json.dumps(found), "utf-8")
