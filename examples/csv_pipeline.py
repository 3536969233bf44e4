"""A CSV with text labels, text columns and missing cells: csv_pipeline.py [FILE [LABEL_COLUMN]]

The default file, fruit.csv, is generated data. The default label is the first column.
"""

import sys
from pathlib import Path

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import ldfcore

table = pd.read_csv(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).with_name("fruit.csv"))
label = sys.argv[2] if len(sys.argv) > 2 else table.columns[0]
table = table.dropna(subset=[label])
X, y = table.drop(columns=label), table[label]

numbers, texts = (
    make_column_selector(dtype_include="number"),
    make_column_selector(dtype_exclude="number"),
)
columns = make_column_transformer(
    (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
    (OneHotEncoder(handle_unknown="ignore"), texts),
)
scores = cross_val_score(
    make_pipeline(columns, ldfcore.SVC()),
    X,
    y,
    cv=StratifiedKFold(shuffle=True, random_state=0),
    error_score="raise",
)
print(f"{len(X)} rows; classes {sorted(y.unique())}")
print(f"numeric columns {numbers(X)}; text columns {texts(X)}")
print(f"cross-validated accuracy: {scores.mean():.3f}")
