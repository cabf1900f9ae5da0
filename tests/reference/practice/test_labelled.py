"""Flips on a table that has other columns too."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sympy import Rational

from exact.purity import NotRepeatable
from reference import Bit, Halfspace, TooLarge, estimate_robust_error, nearest_errors, robust_error

BITS = ["smokes", "runs", "drinks", "sleeps"]


def patients(count=60):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 2, (count, 4)), columns=BITS)
    X.insert(1, "age", random.normal(50, 15, count))
    score = X[BITS] @ [1, -1, 1, -1] + (X.age - 50) / 5
    X.loc[::7, "age"] = np.nan
    return X.set_axis(random.permutation(count) // 2), np.where(score > 0, "ill", "well")


def by_hand(predict, X, y, flip):
    nearest = np.full(len(X), np.inf)
    for mask in product((0, 1), repeat=len(flip)):
        moved = X.assign(**{name: X[name] ^ bit for name, bit in zip(flip, mask, strict=True)})
        nearest = np.where(predict(moved) != y, np.minimum(nearest, sum(mask)), nearest)
    return nearest


@pytest.fixture(scope="module")
def forest():
    X, y = patients()
    return RandomForestClassifier(9, max_depth=4, random_state=0).fit(X, y), X, y


@pytest.mark.parametrize("flip", [BITS, ["sleeps", "smokes"], ["runs"]])
def test_a_forest_agrees_with_trying_each_flip(forest, flip):
    model, X, y = forest
    expected, before = by_hand(model.predict, X, y, flip), X.copy()
    found = nearest_errors(model, X, y, flip=flip)
    assert {1, np.inf} <= set(expected)
    assert found.distances.tolist() == expected.tolist()
    assert (model.predict(found.points) != y).tolist() == np.isfinite(expected).tolist()
    assert (found.points[flip] != X[flip]).sum(axis=1).tolist() == np.nan_to_num(
        expected, posinf=0
    ).tolist()
    assert found.points.drop(columns=flip).equals(X.drop(columns=flip))
    assert X.equals(before)
    for radius in range(6):
        share = Rational(int((expected <= radius).sum()), len(X))
        assert robust_error(model, X, y, radius, flip=flip) == share


@pytest.mark.parametrize(
    "form",
    [
        lambda X: X[X.columns[::-1]],
        lambda X: pl.DataFrame(X.to_dict("list")),
        lambda X: pl.DataFrame(X.astype(dict.fromkeys(BITS, bool)).to_dict("list"))[:, ::-1],
        *(
            lambda X, kind=kind: X.astype(dict.fromkeys(BITS, kind))
            for kind in (bool, float, object, "Int8", "boolean", "category")
        ),
        lambda X: X.astype(dict.fromkeys(BITS, bool)).astype(dict.fromkeys(BITS, "category")),
    ],
)
def test_each_form_of_a_frame_gives_the_same(forest, form):
    model, X, y = forest
    found = nearest_errors(model, form(X), y, flip=set(BITS))
    assert found.distances.tolist() == by_hand(model.predict, X, y, BITS).tolist()
    assert list(found.points.dtypes) == list(form(X).dtypes)
    assert list(found.points.columns) == list(form(X).columns)


def test_a_pipeline_gets_its_text_and_blanks():
    X, y = patients()
    X["town"] = ["Ayr", "Ely", "Rye"] * 20
    steps = (OneHotEncoder(), ["town"]), (SimpleImputer(), ["age"])
    model = make_pipeline(
        make_column_transformer(*steps, remainder="passthrough"), LogisticRegression(max_iter=999)
    ).fit(X, y)
    found = nearest_errors(model, X, y, flip=BITS)
    assert found.distances.tolist() == by_hand(model.predict, X, y, BITS).tolist()


def test_an_arrays_columns_go_by_number():
    X, y = patients()
    model = RandomForestClassifier(5, random_state=0).fit(X.to_numpy(), y)
    expected = by_hand(lambda table: model.predict(table.to_numpy()), X, y, ["smokes", "drinks"])
    for rows in X.to_numpy(), X.to_numpy().tolist():
        assert nearest_errors(model, rows, y, flip=[3, 0]).distances.tolist() == expected.tolist()


def test_functions_and_formulas():
    rows = [["Ayr", 0, 0], ["Ely", 0, 1], ["Ayr", 0, 1]]
    found = nearest_errors(lambda x: x[0] == "Ayr" and x[1] + x[2] == 2, rows, [0] * 3, flip=[1, 2])
    assert found.distances.tolist() == [2, np.inf, 1]
    assert robust_error(Bit(0) & Bit(1), [[0, 1], [1, 0]], [0, 0], 2, flip=0) == Rational(1, 2)


def test_an_estimate_keeps_each_row_with_its_own_columns(forest):
    model, X, y = forest
    exact = robust_error(model, X, y, 1, flip=BITS)
    assert estimate_robust_error(model, X, y, 1, flip=BITS).low == float(exact)
    by_label = np.argsort(np.tile(y, 20))
    many, labels = pd.concat([X] * 20).iloc[by_label], np.tile(y, 20)[by_label]
    found = estimate_robust_error(model, many, labels, 1, flip=BITS, rng=0)
    assert found.low < exact < found.high < found.low + 0.07


@pytest.mark.parametrize(
    ("flip", "message"),
    [
        (None, r"row 0, column 1.*flip=\["),
        (["age"], "column 'age'.*must be bits"),
        (["smoke"], "one of X's columns"),
        ([0], "one of X's columns"),
        ([], "at least one column"),
        ({"runs": False}, "a list"),
        (np.where([True]), "one of X's columns"),
    ],
)
def test_a_wrong_flip_is_named(forest, flip, message):
    with pytest.raises(ValueError, match=message):
        robust_error(*forest, 1, flip=flip)


def test_a_mask_is_not_taken_for_numbers():
    with pytest.raises(ValueError, match="one of X's columns"):
        robust_error(Bit(2), [[0, 0, 0]], [0], 1, flip=[False, False, True])
    with pytest.raises(ValueError, match="not a mask"):
        robust_error(Bit(2), [[0, 0, 0]], [0], 1, flip=[0, 0, 1])


def test_an_extra_column_is_named(forest):
    model, X, y = forest
    with pytest.raises(ValueError, match=r"differ in \['id'\]"):
        robust_error(model, X.assign(id=0), y, 1, flip=BITS)


def after(step):
    X = pd.DataFrame({"a": [1, 0, 1, 0] * 5, "b": [0, 1, 1, 0] * 5}, range(20, 0, -1))
    model = make_pipeline(FunctionTransformer(step), RandomForestClassifier(5, random_state=0))
    return model.fit(X, X.a | X.b), X, X.a | X.b


def test_a_pipeline_may_pick_rows_by_their_index():
    def either(X):
        X = X.assign(risk=0)
        X.loc[X[X.a + X.b > 0].index, "risk"] = 1
        return X[["risk"]]

    assert nearest_errors(*after(either), flip=["a", "b"]).distances.tolist() == [1, 1, 2, 1] * 5


@pytest.mark.parametrize(
    ("step", "flip"),
    [
        (lambda X: X - X.mean(), None),
        (lambda X: X - X.mean(), ["a"]),
        (lambda X: X.index.to_frame() % 4 == 1, ["a"]),
    ],
)
def test_a_label_that_depends_on_other_rows_or_the_index_is_refused(step, flip):
    with pytest.raises(NotRepeatable, match="each row on its own"):
        robust_error(*after(step), 1, flip=flip)


@pytest.mark.parametrize("flip", [None, [0, 1]])
def test_a_probability_is_no_label(flip):
    with pytest.raises(ValueError, match="not scores or probabilities"):
        robust_error(lambda x: sum(x) / 2, [[0, 0], [1, 1]], [0, 1], 1, flip=flip)


def test_a_column_that_cannot_hold_the_other_bit_is_refused(forest):
    model, X, y = forest
    with pytest.raises(ValueError, match=r"'runs'.*both 0 and 1"):
        robust_error(model, X.assign(runs=0).astype({"runs": "category"}), y, 1, flip="runs")


def test_balls_past_the_limit_are_refused():
    with pytest.raises(TooLarge, match="smaller radius"):
        robust_error(Halfspace([1] * 99, 99), np.zeros((9, 99)), [0] * 9, 50, flip=range(98))


def test_a_random_function_is_refused():
    with pytest.raises(NotRepeatable, match="repeat themselves"):
        robust_error(lambda x: np.random.random() < 0.5, [[0.5, 0]] * 99, [0] * 99, 1, flip=1)


@pytest.mark.parametrize("kind", [bool, float])
def test_a_black_box_gets_the_type_that_x_has(kind):
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], kind)
    model = SimpleNamespace(predict=lambda X: (X[:, 0] + X[:, 1] == 1) ^ (X.dtype == float))
    assert robust_error(model, X, model.predict(X), 0) == 0
