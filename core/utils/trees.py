"""A random forest as plain arrays, so that it is stored as data and predicts with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAF = -1
MAX_TREES, MAX_DEPTH = 1000, 100
"""They bound the time that a stranger's file can take."""


@dataclass(frozen=True, eq=False)
class TreeEnsemble:
    """Every array but `roots` has a row per node, with the trees one after another."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]
    """Left and right; both are `LEAF` in a leaf."""
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    """A value above it goes right."""
    missing_right: NDArray[np.bool_]
    """Whether NaN goes right."""
    value: NDArray[np.float32]
    """A leaf's share of each class, in the order of `classes_`, or its regression outputs.

    Other nodes need one only to `attribute` a prediction.
    """

    @classmethod
    def from_sklearn(cls, forest: Any) -> "TreeEnsemble":
        """From a fitted scikit-learn forest: a regressor, or a classifier with one output."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def joined(name: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, name) for tree in trees])

        children = np.column_stack([joined("children_left"), joined("children_right")])
        leaf = children[:, :1] == LEAF
        # Inputs are single precision, so a threshold that is rounded down parts them as before.
        exact = joined("threshold")
        threshold = exact.astype(np.float32)
        threshold = np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold)
        return cls(
            roots.astype(np.int32),
            np.where(leaf, LEAF, children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
            np.where(leaf[:, 0], 0, joined("feature")).astype(np.int32),
            threshold,
            joined("missing_go_to_left") == 0,
            np.where(leaf, joined("value").reshape(len(leaf), -1), 0).astype(np.float32),
        )

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], inputs: int, outputs: int
    ) -> "TreeEnsemble":
        """Raises KeyError or ValueError unless they are sound trees of this many features."""
        trees = cls(**{field.name: arrays[field.name] for field in fields(cls)})
        nodes = trees.feature.size
        layout = {
            "roots": (np.int32, (trees.roots.size,)),
            "children": (np.int32, (nodes, 2)),
            "feature": (np.int32, (nodes,)),
            "threshold": (np.float32, (nodes,)),
            "missing_right": (np.bool_, (nodes,)),
            "value": (np.float32, (nodes, outputs)),
        }
        for name, expected in layout.items():
            if (arrays[name].dtype, arrays[name].shape) != expected:
                raise ValueError(f"{name} has the wrong type or shape")
        if not 1 <= len(trees.roots) <= MAX_TREES:
            raise ValueError(f"a forest has 1 to {MAX_TREES} trees")
        if ((trees.feature < 0) | (trees.feature >= inputs)).any():
            raise ValueError("a split reads a feature that is not there")
        if np.isnan(trees.threshold).any() or not np.isfinite(trees.value).all():
            raise ValueError("a threshold or a value is not a number")
        trees._check_branches()
        return trees

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def leaves(self) -> NDArray[np.bool_]:
        return self.children[:, 0] == LEAF

    def predict(self, rows: NDArray[np.floating]) -> NDArray[np.float64]:
        """The mean over the trees of the value of the leaf that each row reaches."""
        flat, leaves = np.ravel(rows.astype(np.float32)), self.leaves
        children, incomplete = self.children.astype(np.intp).ravel(), np.isnan(flat).any()
        total = np.zeros((len(rows), self.value.shape[1]))
        for root in self.roots:
            reached = np.full(len(rows), root, np.intp)
            moving = np.flatnonzero(~leaves[reached])
            while len(moving):
                node = reached[moving]
                values = flat[moving * rows.shape[1] + self.feature[node]]
                right = values > self.threshold[node]
                if incomplete:
                    right |= np.isnan(values) & self.missing_right[node]
                reached[moving] = node = children[2 * node + right]
                moving = moving[~leaves[node]]
            total += self.value[reached]
        return total / len(self.roots)

    def attribute(
        self, row: NDArray[np.floating]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each tree's first output for one row, and how far each feature moved their mean.

        A split is credited with the step from its node's value to its child's, so the moves add up
        to the prediction less the mean value of the roots.
        """
        row, leaves, value = row.astype(np.float32), self.leaves, self.value[:, 0].astype(float)
        reached, moves = self.roots.copy(), np.zeros(len(row))
        while len(moving := np.flatnonzero(~leaves[reached])):
            node = reached[moving]
            values = row[self.feature[node]]
            right = (values > self.threshold[node]) | (np.isnan(values) & self.missing_right[node])
            reached[moving] = child = self.children[node, right.astype(np.intp)]
            moves += np.bincount(self.feature[node], value[child] - value[node], len(row))
        return value[reached], moves / len(self.roots)

    def _check_branches(self) -> None:
        leaves = self.leaves
        # If each node is entered in just one way, no walk from a root can loop.
        entered = np.sort(np.append(self.roots, self.children[~leaves]))
        if not np.array_equal(entered, np.arange(len(leaves))):
            raise ValueError("the nodes do not form trees")
        level = self.roots
        for _ in range(MAX_DEPTH):
            level = self.children[level[~leaves[level]]].ravel()
        if not leaves[level].all():
            raise ValueError(f"a tree is over {MAX_DEPTH} deep")
