//! Finds the figure that a user names, or says what is amiss.

use super::figures::{Judged, Scope};
use crate::names::{canonical, unknown_name};
use crate::parameter::{AT, BETA, CI, COST_FN, COST_FP, GAUC, MAX_FPR, Parameter, REQUIRE_SLICES};
use crate::request::Question;
use crate::{Error, ErrorKind};

/// The figures that results of type `T` have.
pub(crate) struct Catalog<'a, T: Judged> {
    scope: Scope<'a>,
    figures: Vec<(String, T::Figure)>,
}

impl<'a, T: Judged> Catalog<'a, T> {
    pub(crate) fn new(scope: Scope<'a>) -> Self {
        Self { scope, figures: T::figures(scope) }
    }

    pub(crate) fn find(&self, parameter: Parameter, typed: &str) -> Result<T::Figure, Error> {
        let name = canonical(typed);
        let found = self.figures.iter().find(|(known, _)| *known == name);
        found.map(|&(_, figure)| figure).ok_or_else(|| {
            let problem = match self.lacking(&name) {
                Some(lacking) => format!("{typed:?} needs {lacking}"),
                None => unknown_name(typed, self.figures.iter().map(|(name, _)| name.as_str())),
            };
            Error::new(ErrorKind::Usage, format!("{parameter}: {problem}"))
        })
    }

    /// What the request lacks for a figure of this name, if some request has one.
    fn lacking(&self, name: &str) -> Option<String> {
        let asked = self.scope.question;
        let everything = Question {
            confidence: Some(0.5),
            beta: Some(1.0),
            max_fpr: Some(1.0),
            cost_fp: Some(1.0),
            at: vec![String::new(); asked.at.len() + 1],
            ..Question::default()
        };
        let widest = Scope { question: &everything, has_groups: true, is_slice: true };
        let has_name = |scope| T::figures(scope).iter().any(|(known, _)| known == name);
        let needs = |question: Question| {
            !T::figures(Scope { question: &question, ..widest }).iter().any(|(known, _)| known == name)
        };
        let all = || everything.clone();
        let lacking = [
            (needs(Question { confidence: asked.confidence, ..all() }), CI.to_string()),
            (needs(Question { beta: asked.beta, ..all() }), BETA.to_string()),
            (needs(Question { max_fpr: asked.max_fpr, ..all() }), MAX_FPR.to_string()),
            (needs(Question { cost_fp: asked.cost_fp, ..all() }), format!("{COST_FP} and {COST_FN}")),
            (needs(Question { at: asked.at.clone(), ..all() }), format!("one more {AT}: they count from 0")),
            (!has_name(Scope { has_groups: self.scope.has_groups, ..widest }), GAUC.to_string()),
            (
                !has_name(Scope { is_slice: self.scope.is_slice, ..widest }),
                format!("{REQUIRE_SLICES}: only slices have a q"),
            ),
        ];
        let lacking = lacking.into_iter().filter_map(|(is_lacking, what)| is_lacking.then_some(what));
        has_name(widest).then(|| Vec::from_iter(lacking).join(" and "))
    }
}
