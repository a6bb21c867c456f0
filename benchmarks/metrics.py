"""An application's metrics, held against scikit-learn's on real labelled messages.

    pip install scikit-learn
    python benchmarks/metrics.py DATA/intent

A classifier's cross-validated predictions are what the application reports. It falls back when
unsure, and finds the slot values that it saw in other folds. Exits 1 if any figure differs.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
from sklearn import metrics
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer

import promptward
from promptward.reports.metrics.summary import metrics as metrics_of

NONE, UNSURE, CONFIDENT = "(none)", 0.4, 0.5
APPLICATION = "def answer(text, says): return {'output': text, **says}"


def predictions(rows):
    """Trained on one fifth for each other fifth, so that there are mistakes to count."""
    folds = [fold for _, fold in KFold(5, shuffle=True, random_state=0).split(rows)]
    told = {}
    for number, fold in enumerate(folds):
        known = [rows[at] for at in folds[number - 1]]
        model = make_pipeline(TfidfVectorizer(analyzer="char"), LogisticRegression(C=30))
        model.fit([row["text"] for row in known], [row["intent"] for row in known])
        slots = [pair for row in known for pair in row["slots"].items()]
        for at in fold:
            text = rows[at]["text"]
            chances = model.predict_proba([text])[0]
            unsure = bool(chances.max() < UNSURE)
            told[at] = {
                "intent": None if unsure else str(model.classes_[chances.argmax()]),
                "confidence": float(chances.max()),
                "entities": {name: value for name, value in slots if value in text},
                "fallback": unsure,
            }
    return [told[at] for at in range(len(rows))]


def ours(rows, told):
    cases = []
    for row, says in zip(rows, told, strict=True):
        labels = {"intent": row["intent"], "entities": row["slots"], "confident": CONFIDENT}
        case = {"id": f"row {len(cases)}", "input": row["text"], "vars": {"says": says}}
        cases.append(case | {"expect": {"reported": labels}})
    with TemporaryDirectory() as folder:
        suite = {"target": {"python": "app:answer"}, "cases": "cases.json", "concurrency": 1}
        Path(folder, "app.py").write_text(APPLICATION)
        Path(folder, "cases.json").write_text(json.dumps(cases))
        Path(folder, "promptward.yaml").write_text(json.dumps(suite))
        found = metrics_of(promptward.run(suite=folder, mode="mock"))
    figures = {name: rate.value for name, rate in found["rates"].items()}
    scores = {name: getattr(found["entities"], name) for name in ("precision", "recall", "f1")}
    return figures | scores, found["confusion"]


def theirs(rows, told):
    wanted, found = [row["intent"] for row in rows], [says["intent"] or NONE for says in told]
    names = sorted({*wanted, *found})
    counts = metrics.confusion_matrix(wanted, found, labels=names)
    matrix = {
        name: {other: int(count) for other, count in zip(names, row, strict=True) if count}
        for name, row in zip(names, counts, strict=True)
        if row.any()
    }
    slots = [row["slots"] for row in rows] + [says["entities"] for says in told]
    pairs = [{f"{name}={value}".lower().strip() for name, value in s.items()} for s in slots]
    labelled, reported = numpy.split(MultiLabelBinarizer().fit_transform(pairs), 2)
    scores = metrics.precision_recall_fscore_support(labelled, reported, average="micro")
    sure = [float(says["confidence"] >= CONFIDENT) for says in told]
    wrong = metrics.zero_one_loss(wanted, found, sample_weight=sure, normalize=False)
    whole = numpy.equal(wanted, found) & (labelled == reported).all(axis=1)
    figures = {
        "intent_accuracy": metrics.accuracy_score(wanted, found),
        "confident_wrong": wrong / len(rows),
        "fallback": found.count(NONE) / len(rows),
        "entity_accuracy": metrics.accuracy_score(labelled, reported),
        "success": whole.mean(),
    }
    return figures | dict(zip(("precision", "recall", "f1"), scores[:3], strict=True)), matrix


def main(folder):
    agreed = []
    for path in sorted(Path(folder).glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        told = predictions(rows)
        (mine, my_matrix), (reference, matrix) = ours(rows, told), theirs(rows, told)
        print(f"{path.name}: {len(rows)} messages\n{'':18}promptward  scikit-learn")
        for name, value in reference.items():
            print(f"  {name:16}{mine[name]:10.6f}{value:14.6f}")
            agreed.append(abs(mine[name] - value) < 1e-9)
        agreed.append(my_matrix == matrix)
        print(f"  confusion matrix: {'equal' if agreed[-1] else 'DIFFERENT'}")
    print(f"{sum(agreed)} of {len(agreed)} agree")
    return 0 if agreed and all(agreed) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
