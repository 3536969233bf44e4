"""Train and score a kernel SVM on scikit-learn's bundled handwritten digits."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

import ldfcore

X, X_test, y, y_test = train_test_split(*load_digits(return_X_y=True), random_state=0)
svc = ldfcore.SVC(C=10).fit(X, y)
summary = svc.summary_
print(f"instruction set: {ldfcore.build_info()['isa']}")
print(f"{summary.status} in {summary.seconds:.3f} s, KKT violation {summary.kkt_violation:.1e}")
print(f"test accuracy: {svc.score(X_test, y_test):.4f}")
