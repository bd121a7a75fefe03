//! The oracle's answer for each result of a report on a dump.

use bineval::{Files, Options, Report, compare_files, evaluate_files};
use bineval_oracle::{Expected, Ids, Paired, Settings, Slice};
use bineval_tests::check::{assert_bounded, options};
use serde_json::{Value, json};

use super::{Dump, SCORES};

/// Each with the score, if any, and the slice that its result must name, in the order of a report.
pub(crate) struct Answers<T>(Vec<(Option<&'static str>, Value, T)>);

impl<T> Answers<T> {
    #[track_caller]
    pub(crate) fn assert_each(&self, report: &Value, compare: impl Fn(&T, &Value) -> Result<(), String>) {
        let results = report["results"].as_array().unwrap();
        for ((score, slice, expected), found) in self.0.iter().zip(results) {
            assert_eq!((found["score"].as_str(), &found["slice"]), (*score, slice));
            assert_eq!(compare(expected, found), Ok(()), "{score:?} in {slice}");
        }
        assert_eq!(results.len(), self.0.len(), "the number of results");
    }
}

impl Answers<Expected> {
    #[track_caller]
    pub(crate) fn assert_evaluated(&self, files: &Files, options: &Options) {
        self.assert_each(&json!(evaluate_files(files, options).unwrap()), Expected::compare);
    }

    /// Of a report by the binned method.
    #[track_caller]
    pub(crate) fn assert_bounded(&self, report: &Report) {
        self.assert_each(&json!(report), |expected, found| {
            assert_bounded(found, expected, &found["slice"].to_string());
            Ok(())
        });
    }
}

impl Answers<Paired> {
    #[track_caller]
    pub(crate) fn assert_compared(&self, files: &Files, options: &Options) {
        let report = json!(compare_files(files, options).unwrap());
        self.assert_each(&report, Paired::compare);
        assert_eq!(bineval_oracle::compare_adjusted(report["results"].as_array().unwrap()), Ok(()));
    }
}

fn with_level(settings: &Settings) -> Settings {
    Settings { confidence: settings.confidence.or(Some(0.95)), ..settings.clone() }
}

impl Dump {
    pub(crate) fn expected(&self, settings: &Settings) -> Answers<Expected> {
        let confidence = settings.confidence.or(self.cluster.map(|_| 0.95));
        let (settings, slices) = (Settings { confidence, ..settings.clone() }, self.slices());
        let of_model = |model| {
            let results = self.evaluate(model, &slices, &settings).into_iter().zip(&slices);
            results.map(move |(result, slice)| (Some(SCORES[model]), slice.name.clone(), result.unwrap()))
        };
        Answers((0..self.table.models.len()).flat_map(of_model).collect())
    }

    /// Of the first model with each of the others.
    pub(crate) fn expected_pairs(&self, settings: &Settings) -> Answers<Paired> {
        let (settings, slices) = (with_level(settings), self.slices());
        let of_candidate = |candidate| {
            let [before, after] = [0, candidate].map(|model| self.evaluate(model, &slices, &settings));
            let pairs =
                before.into_iter().zip(after).map(|(a, b)| bineval_oracle::pair([a.unwrap(), b.unwrap()]));
            slices.iter().zip(pairs).map(|(slice, paired)| (None, slice.name.clone(), paired))
        };
        Answers((1..self.table.models.len()).flat_map(of_candidate).collect())
    }

    /// Of each model on two samples, which hold all the rows between them. `float32` says for each sample whether
    /// its scores are, if that is not as in this dump.
    pub(crate) fn expected_samples(
        &self,
        is_baseline: impl Fn(usize) -> bool,
        float32: Option<[bool; 2]>,
        settings: &Settings,
    ) -> Answers<Paired> {
        let parts = [true, false].map(|side| {
            let mut slices = self.slices();
            slices.iter_mut().for_each(|slice| slice.rows.retain(|&row| is_baseline(row) == side));
            slices
        });
        let of_model = |model: usize| {
            let [before, after] = [0, 1].map(|side| {
                let own = self.settings_of(model, &with_level(settings));
                let float32 = float32.map_or(own.float32, |sides| sides[side]);
                self.evaluate_under(model, &parts[side], Settings { float32, ..own })
            });
            let pairs = before.into_iter().zip(after).map(|sides| bineval_oracle::two_samples(sides.into()));
            parts[0].iter().zip(pairs).map(|(slice, paired)| (None, slice.name.clone(), paired))
        };
        Answers((0..self.table.models.len()).flat_map(of_model).collect())
    }

    #[track_caller]
    pub(crate) fn assert_evaluated(&self, settings: &Settings) {
        self.expected(settings).assert_evaluated(&self.files(), &self.options(settings));
    }

    #[track_caller]
    pub(crate) fn assert_compared(&self, settings: &Settings) {
        self.expected_pairs(settings).assert_compared(&self.files(), &self.options(settings));
    }

    pub(crate) fn options(&self, settings: &Settings) -> Options {
        self.reversed.iter().copied().fold(options(settings), Options::lower_is_positive)
    }

    fn evaluate(&self, model: usize, slices: &[Slice], settings: &Settings) -> Vec<Option<Expected>> {
        self.evaluate_under(model, slices, self.settings_of(model, settings))
    }

    /// The first slice is the whole, which chooses the operating points. One without rows has no result.
    fn evaluate_under(
        &self,
        model: usize,
        slices: &[Slice],
        mut settings: Settings,
    ) -> Vec<Option<Expected>> {
        let (all, ids) = (self.table.models[model].for_oracle(), self.ids());
        let evaluate = |slice: &Slice| {
            let result =
                bineval_oracle::evaluate_with_ids(&slice.pick(&all), &ids.pick(&slice.rows), &settings);
            settings = result.settings_of_slices().clone();
            (!slice.rows.is_empty()).then_some(result)
        };
        slices.iter().map(evaluate).collect()
    }

    fn ids(&self) -> Ids {
        let [groups, clusters] = [self.gauc, self.cluster].map(|name| Some(self.table.key(name?).column()));
        Ids::new(groups.as_ref(), clusters.as_ref())
    }

    fn settings_of(&self, model: usize, settings: &Settings) -> Settings {
        Settings {
            float32: self.float32[model],
            lower_is_positive: self.reversed.contains(&SCORES[model]),
            ..settings.clone()
        }
    }

    fn slices(&self) -> Vec<Slice> {
        let slices = self.slicings.iter().flat_map(|names| {
            bineval_oracle::slices(&Vec::from_iter(names.iter().map(|name| self.table.key(name).column())))
        });
        [Slice::whole(self.table.len())].into_iter().chain(slices).collect()
    }
}
