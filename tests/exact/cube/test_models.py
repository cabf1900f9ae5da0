import math
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_digits
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Perceptron,
    RidgeClassifier,
    SGDClassifier,
)
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sympy import Rational

import reference as r
from exact.cube.concepts import Concept
from reference import Bit, Distribution, Halfspace, ProductBits

N = 8
CUBE = np.array(list(product((0, 1), repeat=N)))
APART = (CUBE[:, None] != CUBE).sum(axis=2)
MODELS = [
    DecisionTreeClassifier(random_state=0),
    DecisionTreeClassifier(max_depth=2, random_state=0),
    RandomForestClassifier(6, random_state=0),  # its votes tie
    RandomForestClassifier(7, max_depth=3, random_state=0),
    ExtraTreesClassifier(4, min_samples_leaf=3, random_state=0),
    LogisticRegression(C=10),
    Perceptron(random_state=0),  # its scores tie
    SGDClassifier(random_state=0),
    RidgeClassifier(),
    LinearSVC(random_state=0),
    LinearDiscriminantAnalysis(),
    BernoulliNB(),
    BernoulliNB(fit_prior=False),
    make_pipeline(StandardScaler(), LogisticRegression()),
    make_pipeline(StandardScaler(), DecisionTreeClassifier(random_state=0)),
    GridSearchCV(LogisticRegression(), {"C": [1, 5]}, cv=2),
]


def fit(model, classes, seed, rows=40):
    rng = np.random.default_rng(seed)
    X = CUBE[rng.choice(len(CUBE), rows)]
    noisy = X @ rng.normal(size=N) + rng.normal(size=rows) / 2
    return clone(model).fit(X, np.array(classes)[noisy.argsort().argsort() * len(classes) // rows])


def nearest(are_errors):
    """From which points are errors for each x, by brute force."""
    return np.where(are_errors, APART, np.inf).min(axis=1)


@pytest.mark.parametrize("classes", [(0, 1), ("b", "a", "c")], ids=len)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_labelled_rows_equal_brute_force(model, classes):
    model = fit(model, classes, seed=len(classes))
    assert Concept("h", model, N).scores is not None
    said = model.predict(CUBE)
    y = np.where(np.arange(len(said)) % 9, said, classes[0])
    expected, rows = nearest(said != y[:, None]), slice(None, None, 3)
    found = r.nearest_errors(model, CUBE[rows], y[rows])
    assert (found.distances == expected[rows]).all()
    is_found = found.distances < math.inf
    assert ((model.predict(found.points) != y[rows]) == is_found).all()
    assert (
        (found.points != CUBE[rows]).sum(axis=1) == np.where(is_found, found.distances, 0)
    ).all()
    for radius in 0, 1, 3, 6:
        assert r.robust_error(model, CUBE[rows], y[rows], radius) == Rational(
            int((expected[rows] <= radius).sum()), len(y[rows])
        )


@pytest.mark.parametrize(
    "model", [*MODELS, SVC(kernel="linear")], ids=lambda model: type(model).__name__
)
def test_both_risks_of_models_equal_brute_force(model):
    h, bits = fit(model, (0, 1), seed=5), ProductBits(np.arange(1, N + 1) / 10)
    assert Concept("h", h, N).formula is not None
    law, said = bits.distribution(), h.predict(CUBE)
    some = Distribution.uniform(law.support[::11])
    for c in fit(LogisticRegression(), (0, 1), seed=5, rows=60), Bit(0) ^ Bit(3) & Bit(5):
        truth = c.predict(CUBE) if hasattr(c, "predict") else np.array(list(map(c, CUBE)))
        for constant, D in product((False, True), (bits, some)):
            distances = nearest(said != (truth[:, None] if constant else truth))
            expected = (law if D is bits else D).map(dict(zip(law, distances, strict=True)).get)
            assert r.distance_to_error(h, c, D, constant=constant) == expected
    table = said.astype(bool).reshape((2,) * N)
    assert r.exact_in_ball_risk(h & Bit(1), table & Bit(1), bits, 1) == 0
    assert r.exact_in_ball_risk(h & Bit(1), 0, bits, 1) == r.exact_in_ball_risk(
        table & Bit(1), 0, bits, 1
    )


def linear(weights, intercept):
    model = LogisticRegression().fit(np.eye(2, len(weights)), [0, 1])
    model.coef_, model.intercept_ = np.array([weights], float), np.array([intercept], float)
    return model


def test_predict_decides_where_floats_tie():
    model = linear([0.1, 0.2, 0.3, *[0] * 60], -0.3)  # 0.1 + 0.2 > 0.3, but 0.3 is not
    table = model.predict(np.pad(CUBE[::32, :3], ((0, 0), (0, 60)))).astype(bool)
    assert table[[0b110, 0b001]].tolist() == [True, False]
    same = Bit(0) & Bit(1) | Bit(2) & (Bit(0) | Bit(1))
    assert r.exact_in_ball_risk(model, same, ProductBits([0.5] * 63), 2) == 0
    assert r.nearest_errors(model, np.zeros((1, 63)), [0]).distances == [2]
    many = linear([0.1] * 60, -3)
    with pytest.raises(r.TooLarge, match="its rounding decides"):
        r.exact_in_ball_risk(many, 0, ProductBits([0.5] * 60), 1)
    whole = linear([1] * 60, -30)
    assert r.exact_in_ball_risk(whole, Halfspace([1] * 60, 31), ProductBits([0.5] * 60), 9) == 0


def test_a_tie_that_rounds_by_the_batch_is_refused():
    model = linear([0.1, 0.2, 0.3], -0.3)
    model.decision_function = lambda X: X @ [0.1, 0.2, 0.3] - 0.3 + (len(X) > 1) * 1e-16
    for D in ProductBits([0.5] * 3), Distribution({(0, 0, 0): 1}):
        with pytest.raises(ValueError, match="how many rows are predicted at once"):
            r.exact_in_ball_risk(model, 0, D, 1)


def test_a_predict_of_ones_own_is_the_truth():
    class Contrary(LogisticRegression):
        def predict(self, X):
            return X[:, 0]

    patched = fit(LogisticRegression(), (0, 1), 0)
    patched.decision_function = lambda X: X[:, 0] - 0.5
    for model in fit(Contrary(), (0, 1), 0), patched:
        assert r.exact_in_ball_risk(model, Bit(0), ProductBits([0.5] * N), 1) == 0


def test_a_tree_that_was_fitted_on_other_values():
    images, labels = load_digits(n_class=2, return_X_y=True)
    model = DecisionTreeClassifier(random_state=0).fit(images[:, 26 : 26 + N] / 8, labels)
    said = model.predict(CUBE)
    assert (r.nearest_errors(model, CUBE, said).distances == nearest(said != said[:, None])).all()


def test_hundreds_of_bits_and_large_radii():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (60, 784))
    model = LogisticRegression().fit(X, y := rng.integers(0, 2, 60))
    helps = np.where(y[:, None], 1, -1) * model.coef_ * (2 * X - 1)
    needed = (
        np.sort(helps)[:, ::-1].cumsum(axis=1) < abs(model.decision_function(X))[:, None]
    ).sum(axis=1) + 1
    assert needed.min() > 10
    assert (r.nearest_errors(model, X, y).distances == needed).all()
    assert r.exact_in_ball_risk(model, model, ProductBits([0.5] * 784), 9) == 0
    c, data = Bit(3) & Bit(700), Distribution.uniform(map(tuple, X.tolist()))
    assert r.distance_to_error(model, c, data).support == (0, 1, 2)


def test_a_forest_on_ten_digits_equals_the_blind_search():
    images, labels = load_digits(return_X_y=True)
    model = RandomForestClassifier(20, random_state=0).fit(images[::2] >= 8, labels[::2])
    X, y = images[1:40:2] >= 8, labels[1:40:2]
    blind = type("Blind", (), {"predict": model.predict})()
    found = r.nearest_errors(model, X, y, 10).distances
    assert (np.where(found <= 3, found, np.inf) == r.nearest_errors(blind, X, y, 3).distances).all()
    assert r.robust_error(model, X, y, 10) == 1
    with r.limits(work=10**7):
        with pytest.raises(r.TooLarge, match="estimate_robust_error"):
            r.robust_error(model, X, y, 2)
        bounds = r.estimate_robust_error(model, X, y, 2, rng=0)
    assert bounds.low <= (found <= 2).mean() <= bounds.high


def test_a_risk_of_1_at_radius_1_needs_no_more_work():
    X = np.random.default_rng(0).integers(0, 2, (150, 784))
    assert r.robust_error(lambda x: x[5], X, X[:, 5], 10) == 1


def test_rows_as_users_keep_them():
    names, X, y = list("abcdefgh"), CUBE[::5], np.where(CUBE[::5, 0] & CUBE[::5, 1], "yes", "no")
    frame = pd.DataFrame(X, columns=names)
    by_name, plain = KNeighborsClassifier(1).fit(frame, y), KNeighborsClassifier(1).fit(X, y)
    expected = r.robust_error(plain, X, y, 1)
    for rows in X.tolist(), X == 1, X * 1.0, sparse.csr_matrix(X), np.asfortranarray(X), frame:
        assert r.robust_error(plain, rows, pd.Series(y, dtype="category"), 1) == expected
    for rows in (
        frame[names[::-1]],
        pl.DataFrame(X, schema=names).select(names[::-1]),
        frame.astype("Int64"),
        X,
    ):
        assert r.robust_error(by_name, rows, y[:, None], 1) == expected
    with pytest.raises(ValueError, match="the model's columns"):
        r.robust_error(by_name, frame.rename(columns={"a": "z"}), y, 1)
    shuffled = r.nearest_errors(by_name, frame[names[::-1]], y, 0)
    assert (shuffled.points == X[:, ::-1]).all()


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (CUBE[:2] * 255, [0, 1], "the entries of X must be bits"),
        (np.array([[0] * 7, [0, 0, 73, 0, 0, 0, 0]]), [0, 1], "got 73 at row 1, column 2"),
        (CUBE[:2] * np.nan, [0, 1], "the entries of X must be bits"),
        (CUBE[:2, 1:], [0, 1], "number of features must be the dimension 7"),
        (CUBE[0], [0], "X's shape"),
        (CUBE[:2], [0], "the lengths of X and y"),
        (CUBE[:2], [0, None], "a label in every row"),
        (CUBE[:2], ["0", "1"], "of the kind of its label"),
        (CUBE[:2], [-1, 1], "y's labels must be the model's"),
        (CUBE[:2], ["a", "a"], "y's labels must be the model's"),
    ],
)
def test_bad_rows(X, y, message):
    with pytest.raises(ValueError, match=message):
        r.robust_error(fit(LogisticRegression(), (0, 1), 0), X, y, 1)


def test_a_regressor_is_refused():
    with pytest.raises(ValueError, match="a classifier"):
        r.robust_error(LinearRegression().fit(CUBE, CUBE[:, 0]), CUBE, CUBE[:, 0], 1)


def test_names_are_never_mixed_up():
    frame, bits = pd.DataFrame(CUBE[::32, :3], columns=list("abc")), ProductBits([0.5] * 3)
    backwards = frame[list("cba")]
    model, other = (DecisionTreeClassifier().fit(X, frame.a) for X in (frame, backwards))
    assert r.robust_error(model & Bit(1) | model, backwards, frame.a, 0) == 0
    assert r.exact_in_ball_risk(model, 0, ProductBits(frame.mean()), 0) == Rational(1, 2)
    assert Halfspace(pd.Series({2: 5, 0: 1}), 5) == Halfspace({2: 5, 0: 1}, 5)
    for call in (
        lambda: r.exact_in_ball_risk(model, other, bits, 0),
        lambda: r.constant_in_ball_risk(Bit(0) & model ^ other, 0, bits, 0),
        lambda: r.estimate_robust_risk(model, 0, ProductBits(backwards.mean()), 0),
        lambda: r.perturbation(model, 0, backwards.iloc[4], 0),
        lambda: ProductBits(pd.Series({1: 0.2, 0: 0.3})),
        lambda: r.robust_error(Bit(0), pd.DataFrame(frame.values)[[2, 1, 0]], frame.a, 0),
    ):
        with pytest.raises(ValueError, match="order"):
            call()
