//! The native side of `bineval.metrics`: it lends NumPy's arrays to the engine.

use std::sync::Arc;

use bineval_core::Batch;
use bineval_engine::scikit_learn::{self, CurveColumns};
use bineval_engine::{RunContext, arrays};
use bineval_model::Error;
use pyo3::prelude::*;

use crate::buffer::{Doubles, Flags, Floats, Values};
use crate::errors::raised;
use crate::work::{self, Wait};

/// Thresholds, descending, and the x and y of each.
type Curve = (Doubles, Doubles, Doubles);

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct ScoredRows(Arc<Arrays>);

struct Arrays {
    labels: Flags,
    scores: Floats,
    weights: Option<Values<f64>>,
}

#[pymethods]
impl ScoredRows {
    #[new]
    fn new(labels: Flags, scores: Floats, weights: Option<Values<f64>>) -> Self {
        Self(Arrays { labels, scores, weights }.into())
    }

    fn roc_auc(&self, py: Python, max_fpr: Option<f64>) -> PyResult<Option<f64>> {
        self.ask(py, move |rows| rows.roc_auc(max_fpr))
    }

    fn average_precision(&self, py: Python) -> PyResult<Option<f64>> {
        self.ask(py, |rows| rows.average_precision())
    }

    fn log_loss(&self, py: Python, eps: f64, is_mean: bool) -> PyResult<Option<f64>> {
        self.ask(py, move |rows| rows.log_loss(eps, is_mean))
    }

    fn brier(&self, py: Python) -> PyResult<Option<f64>> {
        self.ask(py, |rows| rows.brier())
    }

    fn roc_curve(&self, py: Python, thins: bool) -> PyResult<Curve> {
        self.ask(py, move |rows| rows.roc_curve(thins)).map(as_arrays)
    }

    fn precision_recall_curve(&self, py: Python, thins: bool) -> PyResult<Curve> {
        self.ask(py, move |rows| rows.precision_recall_curve(thins)).map(as_arrays)
    }

    fn det_curve(&self, py: Python, thins: bool) -> PyResult<Curve> {
        self.ask(py, move |rows| rows.det_curve(thins)).map(as_arrays)
    }
}

impl ScoredRows {
    fn ask<R: Send + 'static>(
        &self,
        py: Python,
        question: impl FnOnce(scikit_learn::ScoredRows) -> Result<R, Error> + Send + 'static,
    ) -> PyResult<R> {
        let arrays = self.0.clone();
        let answer = move |context: &RunContext| {
            let weights = arrays.weights.as_ref().map(Values::get);
            let batch = Batch { labels: arrays.labels.get()?, scores: arrays.scores.get(), weights };
            question(scikit_learn::ScoredRows { batch, context })
        };
        // So few rows are sorted on this thread, in less time than it takes to wake another.
        if self.0.labels.len() <= arrays::FEW_ROWS {
            return py.detach(|| answer(&RunContext::default())).map_err(raised);
        }
        work::run_in_pool(py, Wait::UntilStopped, answer)
    }
}

fn as_arrays(CurveColumns { thresholds, x, y }: CurveColumns) -> Curve {
    (Doubles(thresholds), Doubles(x), Doubles(y))
}

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct DecisionCounts(scikit_learn::DecisionCounts);

#[pymethods]
impl DecisionCounts {
    #[new]
    fn new(py: Python, truth: Flags, predicted: Flags, weights: Option<Values<f64>>) -> PyResult<Self> {
        let weights = weights.as_ref().map(Values::get);
        py.detach(|| scikit_learn::DecisionCounts::new(truth.get()?, predicted.get()?, weights))
            .map(Self)
            .map_err(raised)
    }

    fn matrix(&self, classes: Vec<usize>, normalize: Option<&str>) -> Vec<Vec<f64>> {
        self.0.matrix(&classes, normalize)
    }

    fn accuracy(&self, is_share: bool) -> Option<f64> {
        self.0.accuracy(is_share)
    }

    fn matthews(&self) -> Option<f64> {
        self.0.matthews()
    }

    fn balanced_accuracy(&self, is_adjusted: bool) -> (f64, usize) {
        self.0.balanced_accuracy(is_adjusted)
    }

    fn f_scores(
        &self,
        beta: f64,
        classes: Vec<usize>,
        average: Option<&str>,
        fallback: f64,
    ) -> (Vec<f64>, bool) {
        self.0.f_scores(beta, &classes, average, fallback)
    }
}
