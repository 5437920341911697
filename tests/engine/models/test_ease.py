import numpy as np
from scipy import sparse

from engine.models.ease import Ease, gram_matrix


def test_the_weights_are_each_titles_ridge_regression_on_the_others():
    rng = np.random.default_rng(0)
    # Both short and long rows, which take different ways into the Gram matrix.
    watched = (rng.random((90, 300)) < rng.choice([0.01, 0.3], (90, 1))).astype(np.float32)
    ease = Ease.fit(gram_matrix(sparse.csr_array(watched)), penalty=5)
    history = np.arange(0, 300, 3)
    scores = ease.scores(history, np.ones((1, len(history))))[0]
    for title in (0, 7, 299):
        others = watched * (np.arange(300) != title)
        slow = np.linalg.solve(others.T @ others + 5 * np.eye(300), others.T @ watched[:, title])
        np.testing.assert_allclose(scores[title], slow[history].sum(), atol=2e-4)
