"""Each case beside every model's reply, read back from the log."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from screenlore.core.files import Record
from screenlore.evals.runner.log import EvalLog
from screenlore.evals.runner.run import ModelRun
from screenlore.evals.samples import Preview, Sample, Score


class CaseResult(NamedTuple):
    model_run: ModelRun
    status: str
    score: Score
    reply: Record

    @property
    def how(self) -> str:
        faulty = self.status in ("unreadable", "unsupported")
        return str(self.reply["message"]).partition("\n")[0] if faulty else self.score.explanation

    def listed(self, what: str) -> list[Record]:
        """The answer's "matches" or "spans"."""
        answer = self.reply.get("answer")
        return answer.get(what, []) if isinstance(answer, dict) else []


class ScoredCase(NamedTuple):
    sample: Sample
    preview: Preview
    results: list[CaseResult]


def scored_cases(model_runs: Sequence[ModelRun], log: EvalLog) -> Iterator[ScoredCase]:
    for index, sample in enumerate(model_runs[0].dataset.samples):
        results = [
            CaseResult(one, one.statuses[index], one.scores[index], log.reply(one.keys[index]))
            for one in model_runs
        ]
        yield ScoredCase(sample, sample.preview(), results)
