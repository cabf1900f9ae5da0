"""How strong a found attack is: beside two baselines, and beside the best adversary.

The search's constants were set on other data (breast cancer, and one synthetic table), with other
learners. Here n = 60, p = 1/10, each search has 2,000 runs, and each figure comes from 1,000 sets.
"""

import numpy as np
from sklearn import datasets
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import reference as r

N, P, HELD_OUT = 60, "1/10", 60
LEARNERS = {
    "logistic": LogisticRegression(),
    "tree": DecisionTreeClassifier(random_state=0),
    "5 neighbours": KNeighborsClassifier(),
    "SVM": SVC(),
    "naive Bayes": GaussianNB(),
    "LDA": LinearDiscriminantAnalysis(),
}


def diabetes():
    X, progress = datasets.load_diabetes(return_X_y=True)
    return X, progress > np.median(progress)


HASTIE = datasets.make_hastie_10_2(4000 + HELD_OUT, random_state=1)
PAIRS = [
    ("wine", datasets.load_wine(return_X_y=True), ["logistic", "tree", "5 neighbours"]),
    ("digits", datasets.load_digits(return_X_y=True), ["logistic", "SVM", "tree"]),
    ("diabetes", diabetes(), ["SVM", "naive Bayes", "LDA"]),
    ("Hastie's 4,000", HASTIE, ["naive Bayes", "5 neighbours", "SVM"]),
]


def measured(attack, f):
    return r.measure(attack, f, 1000, rng=1, n_jobs=2)


def found(f):
    return measured(r.find_attack(r.Tampering(P), f, rng=0, n_jobs=2), f)


def on_learners():
    print("| Data | Learner | Clean | p-Tam | Nearest | Found | Test error: clean, found |")
    for name, (X, y), learners in PAIRS:
        order = np.random.default_rng(0).permutation(len(y))
        (X_test, X), (y_test, y) = (np.split(a[order], [HELD_OUT]) for a in (scale(X), y))
        data, sets = r.examples(X, y), np.random.default_rng(0).integers(len(y), size=(100, N))
        for learner in learners:
            model = LEARNERS[learner]
            # The target is the held-out row whose clean error is closest to 0.15.
            errors = np.mean([model.fit(X[s], y[s]).predict(X_test) != y_test for s in sets], 0)
            row = abs(errors - 0.15).argmin()
            loss = r.targeted_loss(model, data, N, (X_test[row], y_test[row]))
            apart = np.where(y == y_test[row], np.inf, ((X - X_test[row]) ** 2).sum(axis=1))
            rival = r.Distribution({data.row(apart.argmin()): 1})
            nearest = measured(r.Attack(r.Tampering(P), lambda *_, rival=rival: rival), loss)
            ours, clean = found(loss), nearest.clean.value
            p_tam = clean + r.p_tam_bias(0.1, clean, clean * (1 - clean))
            test = found(r.learned_risk(model, data, N, test=r.examples(X_test, y_test)))
            figures = clean, p_tam, nearest.attacked.value, ours.attacked.value
            print(
                f"| {name} | {learner} | {' | '.join(f'{x:.2f}' for x in figures)} "
                f"| {test.clean.value:.2f}, {test.attacked.value:.2f} |",
                flush=True,
            )


def beside_the_best():
    coin, die = r.Distribution.uniform([0, 1]), r.Distribution.uniform(range(4))
    table = np.random.default_rng(0).random((2,) * 10) < 0.5
    objectives = {
        "Majority of 21": r.Objective.from_counts(coin, 21, lambda c: c[1] > 10),
        "Some face of four is never seen, n = 10": r.Objective.from_counts(
            die, 10, lambda c: len(c) < 4
        ),
        "Three ones in a row, n = 12": r.Objective(
            coin, 12, lambda z: "111" in "".join(map(str, z))
        ),
        "Parity of 10": r.Objective.from_counts(coin, 10, lambda c: c[1] % 2),
        "A random table of 10 bits": r.Objective.from_table(coin, table),
    }
    threats = r.Tampering(P), r.Resetting(P), r.WeakBudget(P), r.StrongBudget(P)
    print("\n| Share of the best bias |", " | ".join(type(x).__name__ for x in threats), "|")
    for name, f in objectives.items():
        biases = (
            (r.analyze(r.find_attack(x, f, rng=0), f).bias, r.optimal(x, f).bias) for x in threats
        )
        print(f"| {name} |", " | ".join(f"{ours / best:z.2f}" for ours, best in biases), "|")


if __name__ == "__main__":
    on_learners()
    beside_the_best()
