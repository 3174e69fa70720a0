"""The small model behind each fitted decision: log-odds that are linear in named features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from retrievegpt.engine.arrays import Array, sigmoid

Features: TypeAlias = Mapping[str, Array]
Loss: TypeAlias = Callable[[Array, Array], tuple[float, Array, Array]]
"""From log-odds and the extra parameters, to the loss and its gradient in each."""


@dataclass(frozen=True, eq=False)
class Scorer:
    names: Sequence[str]
    weights: Array
    """One for each feature, then the bias."""
    extra: Array
    """Parameters that belong to the loss, such as a chain's coupling."""

    @classmethod
    def untrained(cls, names: Iterable[str], extra: Sequence[float] = ()) -> Self:
        names = list(names)
        return cls(names, np.zeros(len(names) + 1), np.array(extra, dtype=float))

    def log_odds(self, features: Features) -> Array:
        weights = self.weights.astype(np.float32)
        log_odds: Array = weights[:-1] @ self._columns(features) + weights[-1]
        return log_odds

    def fitted(self, features: Features, loss: Loss, penalty: float) -> Self:
        """Minimise the loss by L-BFGS, drawing the weights towards where they now are."""
        from scipy.optimize import minimize

        columns, before = self._columns(features), self.log_odds(features)
        centre, spread = columns.mean(axis=1, dtype=float), columns.std(axis=1, dtype=float)
        spread[spread < 1e-6] = 1
        inputs = np.vstack(((columns - centre[:, None]) / spread[:, None], np.ones(len(before))))
        penalties = np.full(len(inputs) + len(self.extra), float(penalty))
        penalties[len(centre)] /= 100

        def objective(change: Array) -> tuple[float, Array]:
            weights, extra = np.split(change, [len(inputs)])
            value, slope, extra_slope = loss(before + weights @ inputs, self.extra + extra)
            gradient = np.concatenate((inputs @ slope, extra_slope))
            return value + 0.5 * penalties @ change**2, gradient + penalties * change

        change = minimize(objective, np.zeros(len(penalties)), jac=True, method="L-BFGS-B").x
        weights, (bias,), extra = np.split(change, [len(centre), len(inputs)])
        unscaled = np.append(weights / spread, bias - weights @ (centre / spread))
        return replace(self, weights=self.weights + unscaled, extra=self.extra + extra)

    def to_json(self) -> dict[str, Any]:
        *weights, bias = self.weights.round(4).tolist()
        named = dict(zip(self.names, weights, strict=True))
        return {"weights": named, "bias": bias, "extra": self.extra.round(4).tolist()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        weights = np.array([*stored["weights"].values(), stored["bias"]])
        return cls(list(stored["weights"]), weights, np.array(stored["extra"]))

    def _columns(self, features: Features) -> Array:
        return np.array([features[name] for name in self.names], dtype=np.float32)


def logistic_loss(labels: Array, weights: Array | float = 1.0) -> Loss:
    def loss(log_odds: Array, extra: Array) -> tuple[float, Array, Array]:
        value = np.sum(weights * (np.logaddexp(0, log_odds) - labels * log_odds))
        return float(value), weights * (sigmoid(log_odds) - labels), np.zeros(len(extra))

    return loss


def joined(parts: Sequence[Features]) -> dict[str, Array]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
