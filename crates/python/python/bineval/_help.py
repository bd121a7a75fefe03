"""What `help()` says of each keyword. The text is here once, and is added to each function that takes it."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any, get_args

KEYWORDS = {
    # Rows and columns
    "y_true": "The column of labels, or with data= its name.",
    "y_score": "The column of scores, or a mapping from names to columns. With data=, one name or several.",
    "sample_weight": "The column of row weights, or with data= its name.",
    "data": "The data frame, lazy source or Arrow stream that has the columns. Each is then given by its name.",
    "df": "The Spark DataFrame that has the columns.",
    "spark": "The SparkSession to run in.",
    "inputs": "Files, folders, globs or saved states.",
    "label": "The name of the column of labels.",
    "score": "The score: the name of its column, or of several, or an element such as 'proba[1]'.",
    "weight": "The name of the column of row weights.",
    "baseline": "The scores of the model to beat.",
    "candidate": "The scores of a new model, or of several. A difference is it less the baseline.",
    "against": "With score=: the files, folders, globs or saved states of the baseline's sample.",
    "against_where": "With score=: the conditions of the baseline's rows, in place of where=.",
    "positive": "The positive class, if it is not 1, true, t or yes.",
    "one_vs_rest": "Counts every class but the positive one as negative.",
    "missing": "'error' stops at a missing label, score or weight, and 'drop' leaves its row out.",
    "logits": "Scores are logits, not probabilities.",
    "lower_is_positive": "The names of the scores whose low values are positive, as of a p-value.",
    "where": "Keeps the rows that meet each condition, such as 'age >= 18' or 'city in A,B'.",
    "allow_repeats": "Counts rows twice where inputs repeat them, instead of refusing.",
    "no_header": "Delimited text has no header, and its columns are named by position, from 1.",
    "separator": "The separator of delimited text, where the header cannot show it.",
    "row_names": "Rows of delimited text start with a name that the header has no column for, as R writes them.",
    "encoding": "The encoding of text that is not UTF-8, such as 'windows-1252'.",
    "sheet": "The sheet to read, of a workbook in which several have the named columns.",
    "ignore_table_log": "Reads a table's files as they lie, even those that its log replaced.",
    "table_version": "Reads this version of a Delta table, or this snapshot id of an Iceberg table.",
    "storage_options": "Credentials and settings for URLs, such as {'region': 'eu-west-1'}. They win over the environment.",
    "config": "A TOML file of the command's flags. Keywords win, but the gates of both apply.",
    # Rows as they are logged
    "join": (
        "The other side of a join, from which labels, scores or other columns may come: paths, or whatever "
        "data= takes. Where both sides have a name, this side's is NAME_right."
    ),
    "on": "The join's key: 'id', or 'id=request_id' with the joined side's name second, or several of those.",
    "on_position": "Joins row n with row n, in place of a key.",
    "unmatched": (
        "A row without a partner is an 'error', the default, or one to 'drop', or a 'negative'. With that and "
        "no labels, a row that has a partner is a positive."
    ),
    "events": "In place of labels: the column of how many of a row's trials are positive.",
    "trials": "The column of how many rows each row stands for, all with its score.",
    "negative_rate": "The rows have kept this share of the negatives, so each negative's weight is divided by it.",
    "train_negative_rate": "The model was trained on this share of the negatives, which probability metrics correct for.",
    "cost_fp_column": "The column of each row's own cost as a false positive, in place of cost_fp=.",
    "cost_fn_column": "The column of each row's own cost as a false negative, in place of cost_fn=.",
    # Metrics
    "threshold": (
        "Rows are flagged from this score on, or from each of several. The default is 0.5, or 0 for logits. "
        "A curve marks them on its plot, and a binned state keeps exact counts at them."
    ),
    "at": "Operating points, each a condition such as 'fpr <= 0.01', or 'deciles'.",
    "beta": "Adds F-beta, in which recall is this many times as important as precision.",
    "cost_fp": "The cost of a false positive. With cost_fn=, each point has a cost.",
    "cost_fn": "The cost of a false negative.",
    "max_fpr": "Adds the partial AUC up to this false positive rate.",
    "eps": "Log loss clips probabilities to [eps, 1 - eps]. The default is 2^-52.",
    "ece_bins": "The number of bins of ECE and of the calibration curve. The default is 20.",
    "ece_binning": "What those bins have an equal amount of: 'weight', the default, or 'width'.",
    "gauc": "The column of groups, such as users or queries. Adds the mean ROC AUC within them.",
    "gauc_weight": "Whether a group counts by its 'weight', the default, or all are 'equal'.",
    "ci": "The level of the confidence intervals, such as 0.95. Comparisons and clusters have that by default.",
    "cluster": "The column of the units that intervals take as independent, such as users who repeat.",
    "weight_kind": "For intervals: weights are from 'sampling', the default, or are the 'frequency' of a row.",
    "curves": "False saves the time to trace the points that curve(), a notebook's plots and a saved page show.",
    # Slices and gates
    "by": "Slices by a column, or by each of several. By name, also by a cross, 'week(ts)' or 'bins(x,10,100)'.",
    "min_rows": "Leaves out slices with fewer rows.",
    "max_slices": "More slices than this are an error. The default is 100,000.",
    "no_slices": "Leaves out the slices of saved states.",
    "sort": "Orders slices by a figure, such as 'roc_auc' or 'log_loss:desc'.",
    "top": "Keeps this many slices of each slicing. Gates still judge them all.",
    "require": "Gates, such as 'roc_auc.low >= 0.8'. The report's `passed` says whether all hold.",
    "require_each_slice": "Every gate of require= must hold on each slice too.",
    "require_slices": "Gates for each slice, and not for the whole population.",
    # Searches and curves
    "maximize": (
        "The metric to make as high as it can be: accuracy, balanced_accuracy, precision, recall, specificity, "
        "fpr, fnr, npv, f1, fbeta, mcc, youden, share, lift, lr_positive, lr_negative, tp, fp, fn, tn, "
        "predicted_positive or cost."
    ),
    "minimize": "The metric to make as low as it can be, in place of maximize=.",
    "subject_to": "Constraints on those metrics, such as 'precision >= 0.9'.",
    "kind": "The kind of curve: 'roc', 'pr', 'det', 'gains' or 'calibration'.",
    "points": "The most points of each curve, or 'all'. The default is 1,000.",
    # Files to write
    "title": "What the report is of, in your words.",
    "output": "Also writes the report to each of these files, in the format of its ending.",
    "html": "Also writes one self-contained page, with plots, to this file.",
    "plot": "Also draws the curves to this .svg file.",
    "save_state": "Saves the counts to this file, to merge later by naming it as an input.",
    "path": "The file of the state.",
    "saved": "What `to_bytes` gave, or the bytes of a state file.",
    "other": "The other accumulator.",
    # Resources
    "backend": "Where rows are counted: 'cpu', the default, or 'gpu'.",
    "method": "'exact', or 'binned' in fixed memory. The default is exact, but binned on a GPU.",
    "adapter": "The GPU: part of its name, or its number in `bineval bench`.",
    "threads": "The most threads to use. The default and the limit is one for each core.",
    "memory": "Spills to disk past this many bytes, such as '4G'. The default is half of what is allowed.",
    "spill_dir": "The folder to spill to. The default is a temporary one on disk.",
    "reducers": "The most Spark tasks to evaluate in.",
}

# What only `discover` takes, and what means something else there.
OF_DISCOVER = {
    "over": "The columns to search, alone and in pairs. Each is given as for by= in `evaluate`.",
    "margin": "What the effect of a finding must exceed. The default is 0.",
    "fail_on_finding": "The report's `passed` says whether there is no finding.",
    "y_score": "The probabilities of one model, or with data= their name.",
    "score": "The name of the column of one model's probabilities, in place of baseline= and candidate=.",
    "candidate": "The scores of the new model. A finding is a segment in which it is worse.",
    "inputs": "Files, folders or globs.",
    "ci": "The level of all the tests together. The default is 0.95.",
    "min_rows": "Tests only segments with this many rows. The default is 100.",
    "max_slices": "More distinct values than this are an error. The default is 10,000,000.",
    "top": "The most findings. The default is 10.",
    "html": "Also writes one self-contained page to this file.",
}


def document(public: Iterable[Any], texts: Mapping[str, str] = KEYWORDS) -> None:
    """Lists the arguments of each function, and of each public method of each class, after its docstring."""
    for function in functions(public):
        names = [name for name in arguments(function) if name in texts]
        if names:
            entries = "".join(f"\n{name}\n{_indented(texts[name])}" for name in names)
            function.__doc__ = (
                f"{inspect.cleandoc(function.__doc__ or '')}\n\nParameters\n----------{entries}".lstrip()
            )


def functions(public: Iterable[Any]) -> Iterator[Callable[..., Any]]:
    for each in public:
        if not inspect.isclass(each):
            yield each
            continue
        for name, member in vars(each).items():
            function = getattr(member, "__func__", member)
            if inspect.isfunction(function) and (name == "__init__" or not name.startswith("_")):
                yield function


def arguments(function: Callable[..., Any]) -> Iterator[str]:
    """Those in its signature, and those of the typed dictionary that it unpacks."""
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            for hinted in get_args(parameter.annotation):
                yield from getattr(hinted, "__annotations__", ())
        elif name not in ("self", "cls"):
            yield name


@cache
def _indented(text: str) -> str:
    return textwrap.fill(text, width=100, initial_indent="    ", subsequent_indent="    ")
