"""Write breast_cancer.csv: two models' out-of-fold probabilities that a tumour is malignant."""

from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def main() -> None:
    features, target = load_breast_cancer(return_X_y=True)
    # scikit-learn codes malignant as 0.
    malignant = 1 - target
    folds = StratifiedKFold(n_splits=5, shuffle=True, random_state=0)
    models = [
        make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)),
        RandomForestClassifier(n_estimators=200, random_state=0),
    ]
    logistic, forest = (
        cross_val_predict(model, features, malignant, cv=folds, method="predict_proba")[:, 1]
        for model in models
    )
    rows = [f"{label},{a:.9g},{b:.9g}\n" for label, a, b in zip(malignant, logistic, forest, strict=True)]
    Path(__file__).with_name("breast_cancer.csv").write_text("malignant,logistic,forest\n" + "".join(rows))


if __name__ == "__main__":
    main()
