import copy
from itertools import product

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import _safe_indexing
from sympy import Rational

import reference as r
from reference import PTam, analyze, examples, sample, targeted_loss

X, Y = np.array([[0, 1], [1, 0], [2, 2], [2, 2]]), np.array(["a", "b", "c", "c"])
TREE = DecisionTreeClassifier(random_state=0)
FRAME = pd.DataFrame(X, columns=["u", "v"], index=[9, 7, 5, 3])


@pytest.mark.parametrize(
    ("features", "labels", "x"),
    [
        (X, Y, X[1]),
        (X.tolist(), list(Y), [1, 0]),
        (X, Y[:, None], X[1:2]),
        (sparse.coo_matrix(X), Y, sparse.csr_matrix(X)[1]),
        (FRAME, pd.Series(Y, FRAME.index), FRAME.iloc[1]),
        (FRAME, pd.DataFrame({"y": Y}), FRAME[["v", "u"]].iloc[1:2]),
    ],
)
def test_each_form_of_data_gives_the_brute_force_error(features, labels, x):
    sets = [list(rows) for rows in product(range(4), repeat=2)]
    wrong = sum(
        DecisionTreeClassifier(random_state=0).fit(X[s], Y[s]).predict(X[1:2])[0] != "b"
        for s in sets
    )
    data = examples(features, labels)
    loss = targeted_loss(TREE, data, 2, (x, "b"))
    assert loss.mean == Rational(int(wrong), 16)
    poisoned = sample(PTam(0.5), loss, 3, rng=0)[0]
    X_bad, y_bad = data.to_arrays(poisoned)
    assert X_bad.shape == (2, 2)
    assert y_bad.tolist() == [example.y for example in poisoned]
    assert not hasattr(TREE, "tree_")
    assert targeted_loss(TREE, data, 2, data.support[1]).mean == loss.mean


def test_one_class_gives_the_constant_hypothesis():
    loss = targeted_loss(LogisticRegression(), examples(X, Y), 1, (X[2], "c"))
    assert loss.mean == Rational(1, 2)


def test_pipelines_on_text_and_missing_values():
    words = make_pipeline(CountVectorizer(), MultinomialNB())
    assert targeted_loss(words, examples(["good", "bad"], [1, 0]), 2, ("good", 1)).mean == Rational(
        1, 4
    )
    frame = pd.DataFrame({"town": ["x", "y", "y"], "age": [1.0, np.nan, np.nan]})
    encode = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), ["town"]), remainder="passthrough"
    )
    data = examples(frame, [0, 1, 1])
    assert len(data) == 2
    assert targeted_loss(make_pipeline(encode, TREE), data, 2, (frame.iloc[1], 1)).mean == Rational(
        1, 9
    )


def test_regression_needs_a_bounded_loss():
    data = examples([[0], [1]], [0.0, 4.0])
    with pytest.raises(ValueError, match="loss must be given"):
        targeted_loss(LinearRegression(), data, 2, ([1], 4.0))
    error = {"loss": lambda guess, y: round(abs(guess - y), 6)}
    assert targeted_loss(LinearRegression(), data, 2, ([1], 4.0), bounds=(0, 4), **error).mean == 1
    with pytest.raises(ValueError, match="within its bounds"):
        analyze(PTam(0.1), targeted_loss(LinearRegression(), data, 2, ([1], 4.0), **error))


def test_order_matters_unless_declared_and_the_declaration_is_checked():
    def first(training_set):
        return lambda x: training_set[0][1]

    data = examples(X, Y)
    assert targeted_loss(first, data, 3, (X[0], "a")).mean == Rational(3, 4)
    with pytest.raises(ValueError, match="order_invariant must be False"):
        analyze(PTam(0.1), targeted_loss(first, data, 3, (X[0], "a"), order_invariant=True))
    problem = r.intervals(3, (1, 2))
    slow, fast = (
        r.failure(problem.consistent, problem.data, 4, "1/3", order_invariant=o)
        for o in (False, True)
    )
    assert analyze(PTam(0.3), slow).mean == analyze(PTam(0.3), fast).mean


def test_unseeded_randomness_is_sampled_but_never_analysed():
    loss = targeted_loss(DecisionTreeClassifier(), examples(X, Y), 2, (X[0], "a"))
    with pytest.raises(ValueError, match="random_state"):
        analyze(PTam(0.3), loss)
    assert r.play(PTam(0.3), loss, 60, rng=0).runs > 9


def test_errors_name_their_cause():
    with pytest.raises(ValueError, match=r"lengths of X and y.*\(4, 3\)"):
        examples(X, Y[:3])
    with pytest.raises(ValueError, match="target's shape"):
        targeted_loss(TREE, examples(X, Y), 2, ([1, 2, 3], "a"))
    with pytest.raises(ValueError, match="target's label"):
        targeted_loss(TREE, examples(X, Y), 2, (X[0], 1))
    with pytest.raises(ZeroDivisionError, match=r"raised this on \(Example"):
        analyze(PTam(0.1), targeted_loss(lambda s: 1 / 0, examples(X, Y), 2, (X[0], "a")))


def test_a_learners_own_coins_give_the_attack_nothing():
    coins = np.random.default_rng(0)

    def guess(training_set):
        label = coins.choice(["a", "b"])
        return lambda x: label

    found = r.measure(PTam(0.8), targeted_loss(guess, examples(X, Y), 2, (X[0], "a")), 1000, rng=0)
    assert abs(found.predicted.value - 0.5) < 0.1


def test_bad_reaches_hundreds_of_examples():
    problem = r.thresholds(6, 3)
    assert problem.bad(300, 0).mean == 2 * Rational(5, 6) ** 300 - Rational(4, 6) ** 300
    assert r.conjunctions(2, [0]).bad(1, "1/4").mean == Rational(3, 4)


@pytest.mark.parametrize("trained", [4, 3], ids=["target in the data", "held out"])
@pytest.mark.parametrize(
    "form", [lambda X: X.iloc[3], lambda X: X.iloc[[3]], lambda X: dict(X.iloc[3])]
)
@pytest.mark.parametrize(
    ("columns", "encode"),
    [
        ({"zip": [1, 2, 3, 2], "v": [1.5, 1.5, 1.5, 2.5]}, lambda X: X[["zip"]].astype(str)),
        ({"size": pd.Categorical([10, 20, 30, 20]), "v": [1.0, 1.0, 1.0, 2.0]}, pd.get_dummies),
        ({"city": ["a", np.nan, "b", np.nan], "v": [1, 1, 1, 2]}, lambda X: X[["city"]]),
    ],
)
def test_a_target_keeps_its_frames_types(trained, form, columns, encode):
    frame, y = pd.DataFrame(columns), np.array(list("abcb"))
    model = make_pipeline(
        FunctionTransformer(encode), OneHotEncoder(handle_unknown="ignore"), clone(TREE)
    )
    sets = [list(rows) for rows in product(range(trained), repeat=2)]
    wrong = sum(model.fit(frame.iloc[s], y[s]).predict(frame.iloc[[3]])[0] != "b" for s in sets)
    data = examples(frame[:trained], y[:trained])
    assert targeted_loss(model, data, 2, (form(frame), "b")).mean == Rational(int(wrong), len(sets))


def test_rows_with_the_same_missing_value_are_one():
    rows = np.array([[None, 1], [np.nan, 1], [float("nan"), 1], [pd.NA, 1]], object)
    data = examples(rows, [0] * 4)
    assert [(str(x[0]), data[x, y]) for x, y in data] == [("None", 0.25), ("nan", 0.75)]


def test_a_broken_estimator_or_label_is_not_a_constant_hypothesis():
    broken = targeted_loss(DecisionTreeClassifier(max_depth=-1), examples(X, Y), 1, (X[0], "a"))
    with pytest.raises(ValueError, match="max_depth"):
        analyze(PTam(0.1), broken)
    with pytest.raises(ValueError, match="one of the data's"):
        targeted_loss(TREE, examples(X, Y), 1, (X[0], "A"))


def test_a_function_learner_sees_the_target_as_it_sees_its_examples():
    def remember(training_set):
        return lambda x: dict(training_set).get(x)

    data = examples(X, Y)
    for f in (
        targeted_loss(remember, data, 1, (X[0], Y[:1])),
        targeted_loss(remember, data, 1, ([0, 1], ["a"])),
    ):
        assert (f.mean, f.bounds) == (Rational(3, 4), (0, 1))
    risk = r.learned_risk(remember, data, 1)
    assert (risk.mean, risk.bounds) == (Rational(5, 8), (0, 1))


def test_ready_problems():
    def rows(problem):
        return {"".join(str(h(x)) for x, _ in problem.data) for h in problem.hypotheses}

    assert r.intervals(2, (0, 0)).data.support == ((0, 0), (1, 0))
    assert rows(r.thresholds(1, 0)) == {"1", "0"}
    assert len(r.thresholds(2, 1).hypotheses) == 3
    assert rows(r.thresholds(2, 1)) == {"11", "01", "00"}
    assert rows(r.intervals(3, (0, 2))) == {"000", "100", "010", "001", "110", "011", "111"}
    assert rows(r.conjunctions(2, [1])) == {"1111", "0011", "0101", "0001"}
    assert r.intervals(3, (0, 2)).data.support == ((0, 1), (1, 1), (2, 0))
    assert [problem.data.support[-1] for problem in r.hidden_point(0.5)[:2]] == [(4, 0), (4, 1)]


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_data_is_copied(form):
    data = examples(features := form(X), Y)
    features *= 2
    assert data.to_arrays(data.support)[0].sum() == 6


def test_a_target_from_the_support_keeps_its_missing_value():
    data = examples(pd.DataFrame({"city": ["a", "b", np.nan, "a"]}), ["no", "no", "yes", "no"])
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), TREE)
    assert targeted_loss(model, data, 2, data.support[2]).mean == Rational(9, 16)


LINE, HALVES = np.array([[10.0], [20.0], [30.0], [45.0]]), [0, 0, 1, 1]
NEAREST = KNeighborsClassifier(1)


def brute_risk(model, X, y, n):
    wrong = 0
    for rows in map(list, product(range(len(y)), repeat=n)):
        fitted = clone(model).fit(_safe_indexing(X, rows), np.array(y)[rows])
        wrong += int((fitted.predict(copy.deepcopy(X)) != y).sum())
    return Rational(wrong, len(y) ** (n + 1))


def test_a_model_that_writes_over_its_input_spoils_nothing():
    model = make_pipeline(StandardScaler(copy=False), NEAREST)
    assert r.learned_risk(model, examples(LINE, HALVES), 2).mean == Rational(19, 64)
    assert targeted_loss(model, examples(LINE, HALVES), 2, ([44.0], 1)).mean == Rational(1, 4)


def test_a_precomputed_metric_gets_the_columns_of_its_training_rows():
    model, data = (
        KNeighborsClassifier(1, metric="precomputed"),
        examples(abs(LINE - LINE.T), HALVES),
    )
    assert r.learned_risk(model, data, 4).mean == Rational(139, 1024)
    with pytest.raises(ValueError, match="square"):
        r.learned_risk(model, examples(LINE, HALVES), 4)


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_are_read_by_rows(library):
    frame = library.DataFrame({"u": [10.0, 20.0, 30.0, 45.0], "v": [1, 1, 1, 1]})
    data, model = (
        examples(frame, library.Series(HALVES)),
        make_pipeline(make_column_transformer(("passthrough", ["u"])), NEAREST),
    )
    assert r.learned_risk(model, data, 2).mean == Rational(19, 64)
    for target in frame[3:], {"v": 1, "u": 44.0}, (44.0, 1):
        assert targeted_loss(model, data, 2, (target, 1)).mean == Rational(1, 4)
    some = data.given(lambda example: example.x[0] != 20)
    assert type(some.to_arrays(some.support)[0]) is type(frame)
    assert r.learned_risk(model, some, 2).mean == brute_risk(NEAREST, LINE[[0, 2, 3]], [0, 1, 1], 2)


@pytest.mark.parametrize(
    ("rows", "encode"),
    [
        ([{"a": 1}, {"a": 2, "b": 1}, {"b": 3}], DictVectorizer()),
        ([["a"], ["a", "b"], ["c", "b", "b"]], CountVectorizer(analyzer=list)),
    ],
)
def test_records_and_lists_of_words(rows, encode):
    model, data = make_pipeline(encode, TREE), examples(rows, [0, 1, 1])
    assert r.learned_risk(model, data, 2).mean == brute_risk(model, rows, [0, 1, 1], 2)
    losses = [
        targeted_loss(model, data, 2, pair).mean for pair in zip(rows, [0, 1, 1], strict=True)
    ]
    assert sum(losses) / 3 == brute_risk(model, rows, [0, 1, 1], 2)


def test_missing_values_stay_missing():
    masked = np.ma.array([[1], [2]], mask=[[False], [True]])
    for X in masked, pd.DataFrame({"u": [1, np.nan]}):
        f = r.learned_risk(lambda _: lambda x: int(np.isnan(x[0])), examples(X, [0, 1]), 1)
        assert f.mean == 0
    with pytest.raises(ValueError, match="missing values"):
        r.Distribution.uniform(pd.Series([1, np.nan, np.nan, 2]))
    assert len(r.Distribution.uniform([(1, float("nan")), (1, float("nan"))])) == 1
    with pytest.raises(ValueError, match="masked"):
        r.Objective.from_table(r.Distribution.uniform([0, 1]), masked[:, 0] - 1)


def test_a_support_vector_machine_needs_no_seed():
    loss = targeted_loss(SVR(), examples(LINE, HALVES), 1, (LINE[0], 0), loss=lambda a, b: a > 0.5)
    assert loss.mean == Rational(1, 2)


def test_rare_faults_of_a_learner_are_found():
    data, coins = r.Distribution.uniform((x, 0) for x in range(4)), np.random.default_rng(0)
    rare = tuple((x, 0) for x in (2, 0, 3, 1))
    ordered = targeted_loss(lambda s: lambda x: s == rare, data, 4, (0, 0), order_invariant=True)
    with pytest.raises(ValueError, match="order matters"):
        analyze(PTam(0.1), ordered)
    for draw in coins.random, np.random.random:
        noisy = targeted_loss(
            lambda s, draw=draw: lambda x: s == rare and draw(), data, 4, (0, 0), loss=max
        )
        with pytest.raises(ValueError, match="repeat themselves"):
            analyze(PTam(0.1), noisy)


@pytest.mark.parametrize("wrap", [str, lambda label: [label]])
def test_a_prediction_in_the_wrong_form_is_not_just_a_mistake(wrap):
    f = r.learned_risk(lambda _: lambda x: wrap(1), examples(LINE, HALVES), 1)
    with pytest.raises(ValueError, match="of the kind of its label"):
        analyze(PTam(0.1), f)


def test_new_labels_keep_the_frame():
    flipped = examples(FRAME, [0, 1, 1, 1]).map(lambda e: (e.x, 1 - e.y))
    X_all, y_all = flipped.to_arrays(flipped.support)
    assert (list(X_all["u"]), list(y_all), flipped.weights) == ([0, 1, 2], [1, 0, 0], (1, 1, 2))
