"""Store a random forest as plain arrays, and predict with NumPy alone."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAF = -1
MAX_TREES, MAX_DEPTH = 1000, 100
"""Limits on the time that an untrusted model can take."""


@dataclass(frozen=True, eq=False)
class TreeEnsemble:
    """The trees of a forest, end to end. Every array but `roots` has one row per node."""

    roots: NDArray[np.int32]
    children: NDArray[np.int32]
    """The left and right child of each node; both are `LEAF` in a leaf."""
    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    """The split value. Inputs above it go right."""
    missing_right: NDArray[np.bool_]
    """Whether NaN goes right."""
    value: NDArray[np.float32]
    """A leaf's probability of each class, in the order of `classes_`, or its regression outputs.

    Other nodes need one only to `attribute` a prediction.
    """

    @classmethod
    def from_sklearn(cls, forest: Any) -> "TreeEnsemble":
        """Convert a fitted scikit-learn forest: a regressor or a single-output classifier."""
        trees = [estimator.tree_ for estimator in forest.estimators_]
        sizes = [tree.node_count for tree in trees]
        roots = np.cumsum([0, *sizes[:-1]])

        def concatenate(name: str) -> NDArray[Any]:
            return np.concatenate([getattr(tree, name) for tree in trees])

        children = np.column_stack([concatenate("children_left"), concatenate("children_right")])
        leaf = children[:, :1] == LEAF
        # Inputs are float32, so a threshold that is rounded down splits them exactly as before.
        exact = concatenate("threshold")
        threshold = exact.astype(np.float32)
        threshold = np.where(threshold > exact, np.nextafter(threshold, -np.inf), threshold)
        return cls(
            roots.astype(np.int32),
            np.where(leaf, LEAF, children + np.repeat(roots, sizes)[:, None]).astype(np.int32),
            np.where(leaf[:, 0], 0, concatenate("feature")).astype(np.int32),
            threshold,
            concatenate("missing_go_to_left") == 0,
            np.where(leaf, concatenate("value").reshape(len(leaf), -1), 0).astype(np.float32),
        )

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], inputs: int, outputs: int
    ) -> "TreeEnsemble":
        """Build from stored arrays, for `inputs` features and `outputs` values.

        Raises `KeyError` or `ValueError` unless they form valid trees.
        """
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
        """A mask of the nodes that are leaves."""
        return self.children[:, 0] == LEAF

    def predict(self, rows: NDArray[np.floating]) -> NDArray[np.float64]:
        """Return the mean leaf value, shape (n, outputs), for rows of shape (n, features)."""
        flat, leaves = np.ravel(rows.astype(np.float32)), self.leaves
        children, incomplete = self.children.astype(np.intp).ravel(), np.isnan(flat).any()
        total = np.zeros((len(rows), self.value.shape[1]))
        for root in self.roots:
            reached = np.full(len(rows), root, np.intp)
            active = np.flatnonzero(~leaves[reached])
            while len(active):
                node = reached[active]
                values = flat[active * rows.shape[1] + self.feature[node]]
                right = values > self.threshold[node]
                if incomplete:
                    right |= np.isnan(values) & self.missing_right[node]
                reached[active] = node = children[2 * node + right]
                active = active[~leaves[node]]
            total += self.value[reached]
        return total / len(self.roots)

    def attribute(
        self, row: NDArray[np.floating]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Return each tree's first output for one row, and each feature's contribution.

        A split's feature is credited with the change in value from the node to its child, so the
        contributions add up to the prediction minus the mean value of the roots.
        """
        row, leaves, value = row.astype(np.float32), self.leaves, self.value[:, 0].astype(float)
        reached, contributions = self.roots.copy(), np.zeros(len(row))
        while len(active := np.flatnonzero(~leaves[reached])):
            node = reached[active]
            values = row[self.feature[node]]
            right = (values > self.threshold[node]) | (np.isnan(values) & self.missing_right[node])
            reached[active] = child = self.children[node, right.astype(np.intp)]
            contributions += np.bincount(self.feature[node], value[child] - value[node], len(row))
        return value[reached], contributions / len(self.roots)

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
