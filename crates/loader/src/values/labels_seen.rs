//! The label values of some rows, and the mistakes that only all of a run's labels together can show.

use bineval_core::provenance::Classes;
use bineval_model::parameter::POSITIVE;
use bineval_model::request::Columns;

use super::label::Label;
use crate::ReadOptions;
use crate::error::{Error, Fault, listed, quoted};

pub(super) const LABELS_SHOWN: usize = 10;

/// Other processes may have read the rows. With one class against the rest, only a few of their labels are kept.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct LabelsSeen {
    /// With the first spelling of each.
    pub(super) values: Vec<(Label, String)>,
    pub(super) has_positive: bool,
    /// The spelling of a label that is the positive one apart from letter case.
    pub(super) miscased: Option<String>,
}

impl LabelsSeen {
    /// The labels of rows that were counted earlier.
    pub(super) fn of_classes(classes: &Classes) -> Self {
        let value = |text: &String| (Label::of_text(text.as_bytes()), quoted(text.as_bytes()));
        Self {
            values: classes.labels.keys().map(value).collect(),
            has_positive: classes.labels.values().any(|&is_positive| is_positive),
            miscased: None,
        }
    }

    pub(super) fn contains(&self, label: &Label) -> bool {
        self.values.iter().any(|(known, _)| known == label)
    }

    /// Keeps as many as a message shows.
    pub(super) fn note(&mut self, label: Label, spelling: impl FnOnce() -> String) {
        if self.values.len() < LABELS_SHOWN && !self.contains(&label) {
            self.values.push((label, spelling()));
        }
    }

    pub(super) fn listed(&self) -> String {
        listed(self.values.iter().map(|(_, spelling)| spelling.clone()), LABELS_SHOWN)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.has_positive |= other.has_positive;
        self.miscased = self.miscased.take().or(other.miscased);
        other.values.into_iter().for_each(|(label, spelling)| self.note(label, || spelling));
    }

    /// Refuses a third class, and a positive class that must be mistyped. It may return a warning.
    pub(crate) fn check(&self, options: &ReadOptions) -> Result<Option<String>, Error> {
        let columns = &options.columns;
        let refuse =
            |fault: Fault| Err(Error::from(fault).in_column(columns.label.as_deref().unwrap_or_default()));
        let allowed = options.earlier_classes.labels.len().max(2);
        if let Some((_, third)) = self.values.get(allowed).filter(|_| !columns.one_vs_rest) {
            return refuse(Fault::ThirdLabel { label: third.clone(), seen: self.listed() });
        }
        // With no label seen at all, the inputs were saved states.
        let absent = columns.positive.as_ref().filter(|_| !self.has_positive && !self.values.is_empty());
        let Some(positive) = absent.map(|positive| quoted(positive.as_bytes())) else { return Ok(None) };
        let seen = self.listed();
        if let Some(label) = self.miscased.clone() {
            return refuse(Fault::MiscasedPositive { positive, label, seen });
        }
        if self.values.len() > 1 && !columns.one_vs_rest {
            return refuse(Fault::AbsentPositive { positive, seen });
        }
        // A day without fraud has one label.
        Ok(Some(format!(
            "{POSITIVE} {positive} never occurs, so every row read is negative; the labels include {seen}"
        )))
    }

    /// How `columns` class these labels.
    pub(crate) fn classes(&self, columns: &Columns) -> Classes {
        let positive = columns.positive.as_ref().map(|text| Label::of_text(text.as_bytes()));
        let is_positive = |label: &Label| match &positive {
            Some(positive) => label == positive,
            None => label.usual_class() == Some(true),
        };
        let labels =
            self.values.iter().map(|(label, _)| label).chain(positive.iter().filter(|_| self.has_positive));
        Classes {
            positive: positive.as_ref().map(Label::to_string),
            one_vs_rest: columns.one_vs_rest,
            labels: labels.map(|label| (label.to_string(), is_positive(label))).collect(),
        }
    }
}

/// What is said of the classes before any label is read.
pub fn requested_classes(columns: &Columns) -> Classes {
    LabelsSeen::default().classes(columns)
}
