"""The small model behind each fitted decision: linear in its features, plus a few hidden units."""

from collections.abc import Callable, Mapping, Sequence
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
    centre: Array
    spread: Array
    first: Array
    """A row for each feature and one for the bias; the linear column, then the hidden units'."""
    second: Array
    extra: Array
    """Parameters that belong to the loss, such as a chain's coupling."""

    @classmethod
    def untrained(cls, features: Features, hidden: int = 0, extra: int = 0) -> Self:
        columns, random = list(features.values()), np.random.default_rng(0)
        first = random.normal(0, 0.5 / np.sqrt(len(columns)), (len(columns) + 1, hidden + 1))
        centre = np.array([column.mean(dtype=np.float64) for column in columns])
        spread = np.array([column.std(dtype=np.float64) or 1.0 for column in columns])
        return cls(list(features), centre, spread, first, np.full(hidden, 0.1), np.zeros(extra))

    def log_odds(self, features: Features) -> Array:
        return self._forward(self._inputs(features))[0]

    def fitted(
        self, features: Features, loss: Loss, penalty: float, stay_near: bool = False
    ) -> Self:
        """Minimise the loss by L-BFGS, drawing the weights towards zero or where they now are."""
        from scipy.optimize import minimize

        inputs, start = self._inputs(features), self._flat()
        anchor = start if stay_near else np.zeros(len(start))
        penalised = replace(self, first=np.ones_like(self.first), second=np.ones_like(self.second))
        penalised.first[-1, 0] = 0.01
        penalties = penalty * replace(penalised, extra=np.ones_like(self.extra))._flat()

        def objective(flat: Array) -> tuple[float, Array]:
            model = self._unflat(flat)
            log_odds, hidden = model._forward(inputs)
            value, slope, extra_slope = loss(log_odds, model.extra)
            slope = slope.astype(np.float32)
            through = slope[:, None] * (1 - hidden * hidden) * model.second.astype(np.float32)
            first_slope = inputs.T @ np.column_stack((slope, through))
            gradient = np.concatenate((first_slope.ravel(), slope @ hidden, extra_slope))
            away = flat - anchor
            return value + 0.5 * penalties @ away**2, gradient + penalties * away

        found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 150})
        return self._unflat(found.x)

    def to_json(self) -> dict[str, Any]:
        arrays = ("centre", "spread", "first", "second", "extra")
        return {"names": self.names, **{a: getattr(self, a).round(5).tolist() for a in arrays}}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        arrays = {name: np.array(values) for name, values in stored.items() if name != "names"}
        return cls(stored["names"], **arrays)

    def _inputs(self, features: Features) -> Array:
        columns = np.array([features[name] for name in self.names], dtype=np.float32)
        inputs = np.ones((len(columns) + 1, columns.shape[1]), dtype=np.float32)
        inputs[:-1] = (columns - self.centre[:, None]) / self.spread[:, None]
        return inputs.T

    def _forward(self, inputs: Array) -> tuple[Array, Array]:
        sums = inputs @ self.first.astype(np.float32)
        hidden = np.tanh(sums[:, 1:])
        return sums[:, 0] + hidden @ self.second.astype(np.float32), hidden

    def _flat(self) -> Array:
        return np.concatenate((self.first.ravel(), self.second, self.extra))

    def _unflat(self, flat: Array) -> Self:
        first, second, extra = np.split(flat, np.cumsum((self.first.size, self.second.size)))
        return replace(self, first=first.reshape(self.first.shape), second=second, extra=extra)


def logistic_loss(labels: Array, weights: Array | float = 1.0) -> Loss:
    def loss(log_odds: Array, extra: Array) -> tuple[float, Array, Array]:
        log_odds = log_odds.astype(np.float64)
        value = np.sum(weights * (np.logaddexp(0, log_odds) - labels * log_odds))
        return float(value), weights * (sigmoid(log_odds) - labels), np.zeros(len(extra))

    return loss


def joined(parts: Sequence[Features]) -> dict[str, Array]:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
