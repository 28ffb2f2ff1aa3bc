"""The search behind counterfactuals. It asks the model about whole batches, and needs no gradient.

1. Look around: change one feature, stack the best such changes, change a few at random, or copy a background row.
2. If nothing has reached the goal, go on from the rows that came closest.
3. Bring the rows that have reached it nearer, by dropping changes and trading one against another.
4. Take back as much of each change as can be.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lincore.base import Array
from lincore.methods.counterfactuals.constraints import Constraints, ValueList
from lincore.methods.tables import same

BATCH = 800  # rows in a round
GENERATIONS = 25  # rounds of step 2 at most
TRADES = 3  # rounds of step 3
KEPT = 10  # rows that a round goes on from, at least
VALUES = 40  # of each feature, at most
STOPS = 48  # on the way back. Three passes find the boundary to one part in 48³.

Shortfall = Callable[[Array], Array]  # how far each row's output is from the goal: exactly 0 where it is met


@dataclass
class Search:
    shortfall: Shortfall
    constraints: Constraints
    rng: np.random.Generator
    tried: int = 0

    def evaluate(self, rows: Array) -> Array:
        """How far each row is from the goal. An unrealistic row is infinitely far, and the model never sees it."""
        is_supported = self.constraints.is_supported(rows)
        gaps = np.full(len(rows), np.inf)
        if is_supported.any():
            self.tried += int(is_supported.sum())
            gaps[is_supported] = self.shortfall(rows[is_supported])
        return gaps

    def run(self, background: Array, count: int) -> Array:
        """Find up to `count` rows that reach the goal, nearest first."""
        start = self.constraints.start[None]
        copied = self.constraints.nearest(background[self.rng.permutation(len(background))[:BATCH]])
        singles = np.vstack([start, self.single_changes()])
        gaps = self.evaluate(singles)
        others = np.vstack([self.stacked(singles, gaps[0] - gaps), self.mutated(start, 2 * BATCH), copied])
        rows, gaps = self.evolve(np.vstack([singles, others]), np.concatenate([gaps, self.evaluate(others)]))
        if gaps.min() > 0:
            return rows[:0]

        found = self.shortlist(rows[gaps == 0], max(KEPT, 3 * count))
        for _ in range(TRADES):
            rows = np.vstack([self.traded(found), self.mutated(start, BATCH // 2)])
            found = self.shortlist(np.vstack([found, rows[self.evaluate(rows) == 0]]), max(KEPT, 3 * count))
        return self.diverse(self.shrunk(self.diverse(found, 2 * count)), count)

    def single_changes(self) -> Array:
        """Each feature over its whole range: alone, or with the features that must follow it."""
        each = int(np.clip(3 * BATCH // len(self.constraints.free), 4, VALUES))
        batches = []
        for position, domain in self.constraints.free.items():
            values = domain.spaced(5 * each if isinstance(domain, ValueList) else each)
            rows = np.tile(self.constraints.start, (len(values), 1))
            rows[:, position] = values
            batches.append(rows)
        return self.constraints.repaired(np.vstack(batches), self.rng)

    def stacked(self, singles: Array, gains: Array) -> Array:
        """Apply the best change of each feature cumulatively, in order of gain per distance."""
        is_changed = ~same(singles, self.constraints.start)
        best = np.where(is_changed, gains[:, None], -np.inf).argmax(axis=0)
        features = np.flatnonzero(is_changed.any(axis=0) & (gains[best] > 0))
        costs = self.constraints.costs(singles[best[features]]).sum(axis=1)
        features = features[np.argsort(-gains[best[features]] / costs, kind="stable")]
        rows = np.tile(self.constraints.start, (len(features), 1))
        for place, feature in enumerate(features):
            rows[place:, feature] = singles[best[feature], feature]
        return self.constraints.repaired(rows, self.rng)

    def mutated(self, starts: Array, count: int) -> Array:
        """Copies of `starts` in which about three features move towards a random value, often only a little."""
        rows = starts[self.rng.integers(len(starts), size=count)]
        share_moved = min(0.7, 3 / len(self.constraints.free))
        for position, domain in self.constraints.free.items():
            moved = np.flatnonzero(self.rng.random(count) < share_moved)
            values = self.rng.choice(domain.spaced(5 * VALUES), len(moved))
            if self.constraints.numeric[position]:
                now = rows[moved, position]
                values = now + (values - now) * self.rng.choice([0.03, 0.1, 0.3, 1, 1, 3], len(moved))
            rows[moved, position] = values
        return self.constraints.repaired(self.constraints.nearest(rows), self.rng)

    def evolve(self, rows: Array, gaps: Array) -> tuple[Array, Array]:
        """Cross and mutate the closest rows until one of them reaches the goal."""
        for _ in range(GENERATIONS):
            if gaps.min() == 0:
                break
            best = np.argsort(gaps, kind="stable")[: 4 * KEPT]
            parents = rows[best]
            first, second = parents[self.rng.integers(len(parents), size=(2, BATCH))]
            children = self.mutated(np.where(self.rng.random(first.shape) < 0.5, first, second), BATCH)
            rows = np.vstack([children, parents])
            gaps = np.concatenate([self.evaluate(children), gaps[best]])
        return rows, gaps

    def traded(self, found: Array) -> Array:
        """Copies in which some changes are dropped, and the others grow or shrink."""
        rows = found[self.rng.integers(len(found), size=BATCH)]
        boldness = self.rng.choice([0.03, 0.1, 0.3, 1], (BATCH, 1))
        shares = np.exp(boldness * self.rng.standard_normal(rows.shape))
        shares[self.rng.random(rows.shape) < boldness / 2] = 0
        return self.constraints.repaired(self.constraints.interpolate(rows, shares), self.rng)

    def shortlist(self, rows: Array, count: int) -> Array:
        """Keep the nearest row for each set of changed features, and prefer diverse sets."""
        costs = self.constraints.costs(rows)
        order = np.argsort(costs.sum(axis=1), kind="stable")
        _, firsts = np.unique(np.packbits(costs[order] > 0, axis=1), axis=0, return_index=True)
        nearest = rows[order[np.sort(firsts)]]
        diverse = self.diverse(nearest, count)
        return np.unique(np.vstack([diverse, nearest[: count // 2]]).view(np.int64), axis=0).view(float)  # blanks too

    def diverse(self, rows: Array, most: int) -> Array:
        """Sort the rows by distance, and drop each that changes all the features of a nearer one."""
        costs = self.constraints.costs(rows)
        is_changed = costs > 0
        left = np.argsort(costs.sum(axis=1), kind="stable")
        kept: list[int] = []
        while len(left) and len(kept) < most:
            kept.append(left[0])
            left = left[~is_changed[left][:, is_changed[left[0]]].all(axis=1)]
        return rows[kept]

    def shrunk(self, rows: Array) -> Array:
        """Cut each change, from the smallest up, to the least that still reaches the goal."""
        costs = self.constraints.costs(rows)
        changes = (costs > 0).sum(axis=1)
        by_size = np.argsort(np.where(costs > 0, costs, np.inf), axis=1, kind="stable")
        rows = rows.copy()
        for turn in range(changes.max()):
            active = changes > turn
            rows[active] = self.least_change(rows[active], by_size[active, turn])
        return rows

    def least_change(self, rows: Array, features: Array) -> Array:
        """For each row, find the smallest change of one feature that still reaches the goal."""
        each = np.arange(len(rows))
        low = np.zeros(len(rows))
        high = np.ones(len(rows))
        for _ in range(3):
            stops = np.linspace(low, high, STOPS + 1, axis=1)
            shares = np.ones((len(rows), STOPS + 1, rows.shape[1]))
            shares[each, :, features] = stops
            tried = self.constraints.interpolate(rows.repeat(STOPS + 1, axis=0), shares.reshape(-1, rows.shape[1]))
            is_met = self.evaluate(tried).reshape(stops.shape) == 0
            is_met[:, -1] = True  # as the pass before has found
            first = is_met.argmax(axis=1)
            low = stops[each, np.maximum(first - 1, 0)]
            high = stops[each, first]
            tried = tried.reshape(shares.shape)
            if (np.count_nonzero(np.diff(tried[each, :, features]), axis=1) < STOPS * 0.9).all():
                break  # the stops already lie closer together than the allowed values do
        return tried[each, first]
