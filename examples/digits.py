"""How many flipped pixels fool a tree, a forest and a linear model: 0 against 1, on 64 bits."""

from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from reference import nearest_errors

images, labels = load_digits(n_class=2, return_X_y=True)
bits = (images >= 8).astype(int)
X, y = bits[1::2], labels[1::2]
models = {
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
    "linear": LogisticRegression(),
}

print("radius", *(f"{radius:5}" for radius in range(11)))
for name, model in models.items():
    found = nearest_errors(model.fit(bits[::2], labels[::2]), X, y, radius=10)
    print(f"{name:6}", *(f"{(found.distances <= radius).mean():5.2f}" for radius in range(11)))

row = found.distances.tolist().index(3)
x, z = X[row], found.points[row]
print(
    f"\nA {y[row]}, which the linear model reads as a {model.predict([z])[0]} (+ set, - cleared):"
)
for start in range(0, 64, 8):
    before = "".join(".#"[x[j]] for j in range(start, start + 8))
    after = "".join(".-+#"[x[j] + 2 * z[j]] for j in range(start, start + 8))
    print(f"  {before}   {after}")
