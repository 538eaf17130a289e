import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from lidwatch.core.utils.trees import LEAF, MAX_DEPTH, TreeEnsemble

RANDOM = np.random.default_rng(0)
ROWS = RANDOM.normal(size=(300, 4)).astype(np.float32)
CLASSES = np.digitize(ROWS[:, 0] + ROWS[:, 1] * ROWS[:, 2], [-0.5, 0.5])
FOREST = RandomForestClassifier(5, min_samples_leaf=2, random_state=0).fit(ROWS, CLASSES)


def test_it_predicts_as_scikit_learn_does_even_on_a_threshold():
    trees = TreeEnsemble.from_arrays(TreeEnsemble.from_sklearn(FOREST).arrays, inputs=4, outputs=3)
    edges = np.append(trees.threshold, np.nextafter(trees.threshold, np.inf))
    rows = np.vstack([ROWS, np.random.default_rng(1).choice(edges, (3000, 4))])
    np.testing.assert_allclose(trees.predict(rows), FOREST.predict_proba(rows), atol=1e-6)
    assert trees.predict(rows[:0]).shape == (0, 3)


@pytest.mark.parametrize("target", [ROWS[:, 0], np.ones(300)], ids=["varied", "one leaf"])
def test_a_regressor_with_missing_values(target):
    rows = np.where(np.random.default_rng(2).random(ROWS.shape) < 0.2, np.nan, ROWS)
    forest = RandomForestRegressor(4, random_state=0).fit(rows, target)
    trees = TreeEnsemble.from_arrays(TreeEnsemble.from_sklearn(forest).arrays, inputs=4, outputs=1)
    np.testing.assert_allclose(trees.predict(rows)[:, 0], forest.predict(rows), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("children", child) for child in (0, -2, LEAF, 10**6)),
        *(("roots", -1), ("feature", 4), ("feature", -1)),
        *(("threshold", np.nan), ("value", np.inf)),
    ],
)
def test_a_wrong_number_is_refused(name, value):
    arrays = TreeEnsemble.from_sklearn(FOREST).arrays
    arrays[name].flat[0] = value
    with pytest.raises(ValueError):
        TreeEnsemble.from_arrays(arrays, inputs=4, outputs=3)


@pytest.mark.parametrize("name", TreeEnsemble.from_sklearn(FOREST).arrays)
def test_a_misshapen_array_is_refused(name):
    arrays = TreeEnsemble.from_sklearn(FOREST).arrays
    for wrong in arrays[name][:-1], arrays[name][None], arrays[name].astype(float):
        with pytest.raises(ValueError):
            TreeEnsemble.from_arrays(arrays | {name: wrong}, inputs=4, outputs=3)


def test_a_tree_too_deep_to_walk_quickly_is_refused():
    # Each split can only peel off the largest target.
    rows = np.arange(MAX_DEPTH + 2.0)[:, None]
    forest = RandomForestRegressor(1, bootstrap=False).fit(rows, (-2.0) ** rows[:, 0])
    with pytest.raises(ValueError, match="deep"):
        TreeEnsemble.from_arrays(TreeEnsemble.from_sklearn(forest).arrays, inputs=1, outputs=1)
