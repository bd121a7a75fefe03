"""What `help()` says of each argument of the drop-ins."""

ARGUMENTS = {
    "y_true": "The true classes: two at most, as numbers, booleans or strings.",
    "y_pred": "The predicted classes. For log_loss, it is the old name of y_proba.",
    "y_score": "The scores, which are higher for the positive class.",
    "y_proba": "The probabilities of the positive class, or a column for each class.",
    "sample_weight": "A weight for each row. None is negative.",
    "pos_label": "The positive class.",
    "labels": "The classes, where y_true does not show them all or their order.",
    "average": "For rates: 'binary' for pos_label alone, 'micro', 'macro', 'weighted', or None for each class.",
    "multi_class": "It has no effect on two classes.",
    "max_fpr": "Gives the standardized partial area up to this false positive rate.",
    "drop_intermediate": "Leaves out points that do not change the shape of the curve.",
    "normalize": "Gives a mean or a share, and not a sum. For a matrix: over 'true', 'pred' or 'all'.",
    "scale_by_half": "Whether the sum over both classes is halved, to range from 0 to 1, as 'auto' does.",
    "zero_division": "What an undefined value is taken as: 0, 1, NaN, or 'warn' for 0 with a warning.",
    "beta": "How many times as important as precision recall is.",
    "adjusted": "Rescales the score, so that chance is 0.",
}
