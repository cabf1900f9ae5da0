"""The poster's task, 0 against 1, on scikit-learn's digits as 64 bits."""

from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

from reference import Distribution, Table, constant_in_ball_risk, perturbation

images, labels = load_digits(n_class=2, return_X_y=True)
bits = (images >= 8).astype(int)
model = LogisticRegression().fit(bits[::2], labels[::2])

held_out = [tuple(row) for row in bits[1::2].tolist()]
truth = Table(dict(zip(held_out, labels[1::2], strict=True)))
for radius in range(3):
    risk = constant_in_ball_risk(model, truth, Distribution.uniform(held_out), radius)
    print(f"radius {radius}: constant-in-the-ball risk {risk}")

x, z = next(
    (x, z) for x in held_out if (z := perturbation(model, truth, x, 2, constant=True)) and z != x
)
print(
    f"\nA {truth(x)}, and the image that is read as a {model.predict([z])[0]} (+ set, - cleared):"
)
for row in range(0, 64, 8):
    before = "".join(".#"[x[j]] for j in range(row, row + 8))
    after = "".join(".-+#"[x[j] + 2 * z[j]] for j in range(row, row + 8))
    print(f"  {before}   {after}")
