"""Poisoning three learners on scikit-learn's breast-cancer data, with every label true.

The argument is the number of training sets for each measurement (default 400).
"""

import sys

import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from reference import PTam, Rollouts, Tampering, examples, find_attack, measure, targeted_loss

X, y = load_breast_cancer(return_X_y=True)
data, n, attack = examples(X, y), 30, PTam(0.3)
size = int(sys.argv[1]) if len(sys.argv) > 1 else 400
learners = {
    "decision tree": DecisionTreeClassifier(random_state=0),
    "nearest neighbours": KNeighborsClassifier(3),
    "logistic regression": make_pipeline(StandardScaler(), LogisticRegression()),
}
for name, learner in learners.items():
    # The target is the row that clean training gets wrong closest to a third of the time.
    clean = np.random.default_rng(0).integers(len(y), size=(size, n))
    errors = np.mean([learner.fit(X[rows], y[rows]).predict(X) != y for rows in clean], axis=0)
    row = np.abs(errors - 1 / 3).argmin()
    loss = targeted_loss(learner, data, n, target=(X[row], y[row]))
    print(f"\n{name}, target row {row}")
    print(measure(attack, loss, size, rng=0, n_jobs=2))
    found = find_attack(Tampering(attack.p), loss, runs=5 * size, rng=0, n_jobs=2)
    gain = measure(found, loss, size, rng=0, n_jobs=2).gain
    print(f"Replaying rows {data.row_numbers(found.tamper.plays).tolist()} gains {gain}.")
print(f"\nThe bound on the attack's mean fits a set is {float(Rollouts.cost(attack, n)):.1f}.")
