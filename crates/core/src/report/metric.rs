//! The two tables of metrics. Every output takes its names and their order from here.

macro_rules! metrics {
    ($(#[$doc:meta])* $table:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal, $title:literal;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $table {
            $($(#[$variant_doc])* $variant,)*
        }

        impl $table {
            pub(crate) const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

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
        RocAuc = "roc_auc", "ROC AUC";
        /// Twice ROC AUC, less one.
        Gini = "gini", "Gini";
        /// The area under the ROC curve up to a given false positive rate.
        PartialAuc = "partial_auc", "Partial AUC";
        /// Partial AUC rescaled so that chance is 0.5 and perfection is 1 (McClish, 1989).
        PartialAucStandardized = "partial_auc_standardized", "Partial AUC, standardized";
        /// The area under the precision-recall curve, taken in steps.
        AveragePrecision = "average_precision", "Average precision";
        /// The largest gap between the true and false positive rates (Kolmogorov-Smirnov).
        Ks = "ks", "KS";
        /// The mean negative log-likelihood, in nats.
        LogLoss = "log_loss", "Log loss";
        /// Log loss over that of always predicting the prevalence.
        NormalizedEntropy = "normalized_entropy", "Normalized entropy";
        /// The mean squared error of the probabilities.
        Brier = "brier", "Brier score";
        /// Predicted positives over observed positives.
        CalibrationRatio = "calibration_ratio", "Calibration ratio";
        /// Expected calibration error over 20 bins of equal weight.
        Ece = "ece", "Calibration error (ECE)";
        /// The positive share of the weight.
        Prevalence = "prevalence", "Prevalence";
        /// The mean of each group's own ROC AUC, by the group's weight, over groups with both classes.
        Gauc = "gauc", "GAUC";
        /// The share of the weight that is in groups with both classes.
        GaucCoverage = "gauc_coverage", "GAUC coverage";
    }
}

metrics! {
    /// A metric of the confusion matrix at one threshold.
    PointMetric {
        /// (TP + TN) / all.
        Accuracy = "accuracy", "Accuracy";
        /// The mean of recall and specificity.
        BalancedAccuracy = "balanced_accuracy", "Balanced accuracy";
        /// TP / (TP + FP).
        Precision = "precision", "Precision";
        /// TP / (TP + FN), the true positive rate.
        Recall = "recall", "Recall";
        /// TN / (TN + FP).
        Specificity = "specificity", "Specificity";
        /// FP / (FP + TN), the false positive rate.
        Fpr = "fpr", "FPR";
        /// FN / (FN + TP), the false negative rate.
        Fnr = "fnr", "FNR";
        /// TN / (TN + FN), the negative predictive value.
        Npv = "npv", "NPV";
        /// 2 TP / (2 TP + FP + FN).
        F1 = "f1", "F1";
        /// Like F1, with recall `beta` times as important as precision.
        FBeta = "fbeta", "F-beta";
        /// Matthews' correlation coefficient.
        Mcc = "mcc", "MCC";
        /// Recall less the false positive rate.
        Youden = "youden", "Youden's J";
    }
}
