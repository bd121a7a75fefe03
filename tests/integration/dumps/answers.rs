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

impl Dump {
    pub(crate) fn expected(&self, settings: &Settings) -> Answers<Expected> {
        let confidence = settings.confidence.or(self.cluster.map(|_| 0.95));
        let settings = Settings { confidence, ..settings.clone() };
        let (ids, slices, mut answers) = (self.ids(), self.slices(), Vec::new());
        for (index, model) in self.table.models.iter().enumerate() {
            let all = model.for_oracle();
            for slice in &slices {
                let (rows, ids) = (slice.pick(&all), ids.pick(&slice.rows));
                let expected =
                    bineval_oracle::evaluate_with_ids(&rows, &ids, &self.settings_of(index, &settings));
                answers.push((Some(SCORES[index]), slice.name.clone(), expected));
            }
        }
        Answers(answers)
    }

    pub(crate) fn expected_pairs(&self, settings: &Settings) -> Answers<Paired> {
        let settings = Settings { confidence: settings.confidence.or(Some(0.95)), ..settings.clone() };
        let settings = [0, 1].map(|index| self.settings_of(index, &settings));
        let models = [0, 1].map(|index| self.table.models[index].for_oracle());
        let ids = self.ids();
        let answer = |slice: Slice| {
            let rows = models.each_ref().map(|rows| slice.pick(rows));
            let models = [0, 1].map(|index| (&rows[index][..], &settings[index]));
            (None, slice.name, bineval_oracle::pair(models, &ids.pick(&slice.rows)))
        };
        Answers(self.slices().into_iter().map(answer).collect())
    }

    #[track_caller]
    pub(crate) fn assert_evaluated(&self, settings: &Settings) {
        self.expected(settings).assert_evaluated(&self.files(), &options(settings));
    }

    #[track_caller]
    pub(crate) fn assert_compared(&self, settings: &Settings) {
        self.expected_pairs(settings).assert_compared(&self.files(), &options(settings));
    }

    fn ids(&self) -> Ids {
        let [groups, clusters] = [self.gauc, self.cluster].map(|name| Some(self.table.key(name?).column()));
        Ids::new(groups.as_ref(), clusters.as_ref())
    }

    fn settings_of(&self, model: usize, settings: &Settings) -> Settings {
        Settings { float32: self.float32[model], ..settings.clone() }
    }

    fn slices(&self) -> Vec<Slice> {
        let slices = self.slicings.iter().flat_map(|names| {
            bineval_oracle::slices(&Vec::from_iter(names.iter().map(|name| self.table.key(name).column())))
        });
        [Slice::whole(self.table.len())].into_iter().chain(slices).collect()
    }
}
