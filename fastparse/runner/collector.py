"""Takes the workers' outputs in order, and does what none of them can do alone."""

import logging
from collections.abc import Iterable, Iterator

from fastparse.corpus.writer import numbered_through
from fastparse.runner.jobs import Output
from fastparse.runner.progress import Progress
from fastparse.settings.options import Options

log = logging.getLogger(__name__)


class Collector:
    """`warned` has the topics that the user has been warned of already."""

    def __init__(self, options: Options, warned: set[str], progress: Progress | None = None) -> None:
        self._options, self._warned, self._progress = options, warned, progress

    def collected(self, outputs: Iterable[Output]) -> Iterator[Output]:
        """The outputs of one file or stream, with the sentences of raw text numbered through it."""
        n_sentences = 0
        for output in outputs:
            for topic, message in output.warnings.items():
                if topic not in self._warned:
                    self._warned.add(topic)
                    log.warning("%s", message)
            if self._progress:
                self._progress.count(output.n_words)
            if self._options.is_raw:
                output = output._replace(text=numbered_through(output.text, n_sentences))
            n_sentences += output.n_sentences
            yield output
