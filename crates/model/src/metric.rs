//! The two tables of metrics. Folds, gates, outputs and Python take their names, order and traits from here.

/// What the rest of bineval needs to know of a metric, beside how to compute it.
#[derive(Clone, Copy)]
pub struct Traits {
    pub better: Better,
    pub needs: Option<Need>,
    /// With a confidence level it gets an interval, and a comparison has its difference.
    pub has_interval: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Better {
    Higher,
    Lower,
    /// It describes the rows, or is best in the middle of its range.
    Neither,
}

/// What a request must give for a metric to be computed.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    MaxFpr,
    Beta,
    Costs,
    /// A column of users or queries.
    Groups,
}

const HIGHER: Traits = Traits { better: Better::Higher, needs: None, has_interval: false };
const LOWER: Traits = Traits { better: Better::Lower, ..HIGHER };
const NEITHER: Traits = Traits { better: Better::Neither, ..HIGHER };
const HIGHER_RATE: Traits = Traits { has_interval: true, ..HIGHER };
const LOWER_RATE: Traits = Traits { has_interval: true, ..LOWER };

pub trait MetricTable: Copy + 'static {
    /// In the order of reports.
    const ALL: &[Self];

    fn traits(self) -> Traits;

    fn with_intervals() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|metric| metric.traits().has_interval)
    }
}

macro_rules! metrics {
    ($(#[$doc:meta])* $table:ident {
        $($(#[$variant_doc:meta])* $variant:ident = $name:literal, $title:literal, $traits:expr;)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $table {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)*
        }

        impl MetricTable for $table {
            const ALL: &[Self] = &[$(Self::$variant),*];

            #[inline]
            fn traits(self) -> Traits {
                match self {
                    $(Self::$variant => $traits,)*
                }
            }
        }

        impl $table {
            /// The key of this metric in JSON output.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }

        /// A title for people. Its wording is not stable.
        impl std::fmt::Display for $table {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(match self {
                    $(Self::$variant => $title,)*
                })
            }
        }
    };
}

metrics! {
    /// A metric of a whole score column, which needs no threshold.
    Metric {
        /// The chance that a positive outscores a negative, with a tie counted as half.
        RocAuc = "roc_auc", "ROC AUC", Traits { has_interval: true, ..HIGHER };
        /// Twice ROC AUC, less one.
        Gini = "gini", "Gini", HIGHER;
        /// The area under the ROC curve up to a given false positive rate.
        PartialAuc = "partial_auc", "Partial AUC", Traits { needs: Some(Need::MaxFpr), ..HIGHER };
        /// Partial AUC rescaled so that chance is 0.5 and perfection is 1 (McClish, 1989).
        PartialAucStandardized = "partial_auc_standardized", "Partial AUC, standardized",
            Traits { needs: Some(Need::MaxFpr), ..HIGHER };
        /// The area under the precision-recall curve, taken in steps.
        AveragePrecision = "average_precision", "Average precision", Traits { has_interval: true, ..HIGHER };
        /// The largest gap between the true and false positive rates (Kolmogorov-Smirnov).
        Ks = "ks", "KS", HIGHER;
        /// The false positive rate where the ROC curve, drawn with straight lines, has an equal false negative rate.
        Eer = "eer", "Equal error rate", LOWER;
        /// The mean negative log-likelihood, in nats.
        LogLoss = "log_loss", "Log loss", Traits { has_interval: true, ..LOWER };
        /// Log loss over that of always predicting the prevalence.
        NormalizedEntropy = "normalized_entropy", "Normalized entropy", Traits { has_interval: true, ..LOWER };
        /// The mean squared error of the probabilities.
        Brier = "brier", "Brier score", Traits { has_interval: true, ..LOWER };
        /// Predicted positives over observed positives.
        CalibrationRatio = "calibration_ratio", "Calibration ratio", Traits { has_interval: true, ..NEITHER };
        /// Expected calibration error over bins: by default 20, of equal weight.
        Ece = "ece", "Calibration error (ECE)", LOWER;
        /// The positive share of the weight.
        Prevalence = "prevalence", "Prevalence", NEITHER;
        /// The mean of each group's own ROC AUC, by the group's weight, over groups with both classes.
        Gauc = "gauc", "GAUC", Traits { needs: Some(Need::Groups), has_interval: true, ..HIGHER };
        /// The share of the weight that is in groups with both classes.
        GaucCoverage = "gauc_coverage", "GAUC coverage", Traits { needs: Some(Need::Groups), ..NEITHER };
    }
}

metrics! {
    /// A metric of the confusion matrix at one threshold.
    PointMetric {
        /// (TP + TN) / all.
        Accuracy = "accuracy", "Accuracy", HIGHER_RATE;
        /// The mean of recall and specificity.
        BalancedAccuracy = "balanced_accuracy", "Balanced accuracy", HIGHER_RATE;
        /// TP / (TP + FP).
        Precision = "precision", "Precision", HIGHER_RATE;
        /// TP / (TP + FN), the true positive rate.
        Recall = "recall", "Recall", HIGHER_RATE;
        /// TN / (TN + FP).
        Specificity = "specificity", "Specificity", HIGHER_RATE;
        /// FP / (FP + TN), the false positive rate.
        Fpr = "fpr", "FPR", LOWER_RATE;
        /// FN / (FN + TP), the false negative rate.
        Fnr = "fnr", "FNR", LOWER_RATE;
        /// TN / (TN + FN), the negative predictive value.
        Npv = "npv", "NPV", HIGHER_RATE;
        /// 2 TP / (2 TP + FP + FN).
        F1 = "f1", "F1", HIGHER_RATE;
        /// Like F1, with recall `beta` times as important as precision.
        FBeta = "fbeta", "F-beta", Traits { needs: Some(Need::Beta), ..HIGHER_RATE };
        /// Matthews' correlation coefficient.
        Mcc = "mcc", "MCC", HIGHER_RATE;
        /// Recall less the false positive rate.
        Youden = "youden", "Youden's J", HIGHER_RATE;
        /// (TP + FP) / all, the share that is flagged.
        Share = "share", "Share flagged", Traits { has_interval: true, ..NEITHER };
        /// Precision over prevalence.
        Lift = "lift", "Lift", HIGHER_RATE;
        /// Recall over the false positive rate: the positive likelihood ratio.
        LrPositive = "lr_positive", "LR+", HIGHER_RATE;
        /// The false negative rate over specificity: the negative likelihood ratio.
        LrNegative = "lr_negative", "LR-", LOWER_RATE;
        /// The cost of all the false positives and false negatives.
        Cost = "cost", "Cost", Traits { needs: Some(Need::Costs), ..LOWER_RATE };
    }
}
