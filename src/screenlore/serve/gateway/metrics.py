"""Prometheus metrics. Labels hold our own names only, so a caller cannot make them grow."""

from __future__ import annotations

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from screenlore.serve.gateway.call_record import CallRecord

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120)
_FAILURES = frozenset({"error", "unreadable", "cooling down"})


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"screenlore_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str) -> Histogram:
            labels = ("path", "model")
            return Histogram(f"screenlore_{name}", meaning, labels, registry=registry, buckets=_SECONDS)

        self.in_flight = Gauge("screenlore_requests_in_flight", "Calls under way.", registry=registry)
        self._requests = counter("requests", "Calls, by the model asked for.", "path", "model", "status")
        self._seconds = histogram("request_seconds", "From a call's first byte to its reply's last.")
        self._first_byte = histogram("first_byte_seconds", "From a call's first byte to its reply's first.")
        self._tokens = counter("tokens", "Tokens, by the model that answered.", "model", "kind")
        self._cost = counter("cost", "Cost, at configured prices or as the server states it.", "model")
        self._failovers = counter("failovers", "Members that a route passed over.", "model", "member")

    def record(
        self, path: str, status: int, call_record: CallRecord, seconds: float, first_byte: float | None
    ) -> None:
        self._requests.labels(path, call_record.asked, status).inc()
        if status == 200 and first_byte is not None:
            self._seconds.labels(path, call_record.asked).observe(seconds)
            self._first_byte.labels(path, call_record.asked).observe(first_byte)
        for attempt in call_record.attempts[:-1]:
            if attempt.outcome in _FAILURES:
                self._failovers.labels(call_record.asked, attempt.model).inc()
        if usage := call_record.usage:
            model = call_record.answered
            self._tokens.labels(model, "prompt").inc(usage.prompt_tokens or 0)
            self._tokens.labels(model, "completion").inc(usage.completion_tokens or 0)
            if usage.cost is not None:
                self._cost.labels(model).inc(usage.cost)
