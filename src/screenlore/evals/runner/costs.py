"""What a model costs in time, space and money, and how each figure came to be known."""

from __future__ import annotations

from array import array
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from screenlore.core.files import Record
from screenlore.evals.runner.candidates import Candidate
from screenlore.models.settings import ModelSettings
from screenlore.models.weights import bits_in_id, parameters_in_id

Basis: TypeAlias = Literal["measured", "estimated", "declared", "unknown"]

_GIB = 2**30


@dataclass(frozen=True)
class Figure:
    value: float | str | None = None
    basis: Basis = "unknown"

    @property
    def number(self) -> float | None:
        return None if self.value is None else float(self.value)


def _floats() -> array[float]:
    return array("d")


@dataclass
class Costs:
    """Gathered reply by reply. Warm-up calls load weights and fill caches, so their times are left out."""

    seconds: array[float] = field(default_factory=_floats)
    first_tokens: array[float] = field(default_factory=_floats)
    token_rates: array[float] = field(default_factory=_floats)
    prices: array[float] = field(default_factory=_floats)
    memory: int | None = None
    concurrent: bool = False
    hosts: list[Record] = field(default_factory=list)

    def add(self, reply: Record) -> None:
        usage, seconds = reply.get("usage") or {}, reply.get("seconds")
        if usage.get("cost") is not None:
            self.prices.append(usage["cost"])
        if "memory" in reply:
            self.memory = max(self.memory or 0, reply["memory"])
        if "host" in reply and reply["host"] not in self.hosts:
            self.hosts.append(reply["host"])
        if reply.get("warm_up") or seconds is None:
            return
        self.seconds.append(seconds)
        self.concurrent |= "concurrent" in reply
        if (first := usage.get("first_token_seconds")) is not None:
            self.first_tokens.append(first)
            if (tokens := usage.get("completion_tokens") or 0) > 1 and seconds > first:
                self.token_rates.append((tokens - 1) / (seconds - first))


def figures_of(candidate: Candidate, costs: Costs, accuracy: float | None) -> dict[str, Figure]:
    """A declared figure replaces a measured one, since it describes the device that the user ships on."""
    known = _observed(candidate, costs)
    for name, value in candidate.declared.model_dump(exclude_none=True).items():
        if name in known:
            known[name] = Figure(value, "declared")
    known["gib_at_4_bits"] = _at_four_bits(known["disk_gib"], known["bits"], candidate)
    known["formula"] = _formula(known, accuracy)
    return known


def _figure(value: float | str | None, basis: Basis = "measured") -> Figure:
    return Figure() if value is None else Figure(value, basis)


def _percentile(values: array[float], percent: float, scale: float = 1.0) -> float | None:
    return float(np.percentile(values, percent)) * scale if values else None


def _observed(candidate: Candidate, costs: Costs) -> dict[str, Figure]:
    def named(key: str) -> Figure:
        return _figure(", ".join(sorted({host[key] for host in costs.hosts if host.get(key)})) or None)

    host, settings = costs.hosts[-1] if costs.hosts else {}, candidate.settings
    disk, memory = host.get("disk"), costs.memory
    if memory is not None and memory < (disk or 0):
        memory = None  # the weights were in this process before the run began
    by_id = bits_in_id(candidate.ids[0]) if _is_one_named_model(candidate) else None
    is_single = isinstance(settings, ModelSettings)
    by_rates = isinstance(settings, ModelSettings) and (settings.input_price or settings.output_price)
    price = float(np.mean(costs.prices)) * 1000 if costs.prices else None
    return {
        "latency_p50_ms": _figure(_percentile(costs.seconds, 50, 1000)),
        "latency_p95_ms": _figure(_percentile(costs.seconds, 95, 1000)),
        "device": named("device"),
        "runtime": named("runtime"),
        "first_token_ms": _figure(_percentile(costs.first_tokens, 50, 1000)),
        # A route's tokens come from several calls, with waits between them.
        "tokens_per_second": _figure(
            _percentile(costs.token_rates, 50), "measured" if is_single else "estimated"
        ),
        "disk_gib": _figure(None if disk is None else disk / _GIB),
        "bits": _figure(host["bits"]) if host.get("bits") else _figure(by_id, "estimated"),
        "memory_gib": _figure(None if memory is None else memory / _GIB),
        "price_per_1000": _figure(price, "estimated" if by_rates else "measured"),
    }


def _is_one_named_model(candidate: Candidate) -> bool:
    return len(candidate.ids) == 1 and not candidate.is_replay


def _at_four_bits(disk: Figure, bits: Figure, candidate: Candidate) -> Figure:
    if disk.number is not None and bits.number:
        return disk if bits.number == 4 else Figure(disk.number * 4 / bits.number, "estimated")
    parameters = parameters_in_id(candidate.ids[0]) if _is_one_named_model(candidate) else None
    return _figure(parameters and parameters / 2 / _GIB, "estimated")


def _formula(known: dict[str, Figure], accuracy: float | None) -> Figure:
    """(120 / ms to first token) x (tokens a second / 50) x accuracy x (2 / GiB of disk and memory)."""
    inputs = [known[name] for name in ("first_token_ms", "tokens_per_second", "disk_gib", "memory_gib")]
    first, rate, disk, memory = (figure.number for figure in inputs)
    if not (first and rate and disk) or memory is None or accuracy is None:
        return Figure()
    bases = {figure.basis for figure in inputs}
    basis: Basis = "estimated" if "estimated" in bases else "declared" if "declared" in bases else "measured"
    return Figure((120 / first) * (rate / 50) * accuracy * (2 / (disk + memory)), basis)
