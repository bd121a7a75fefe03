//! What each backend, method and kind of run cannot do, as plain data.

use std::fmt;

use bineval_model::parameter::{
    AGAINST, AT, BACKEND_CPU, BY, CI, CLUSTER, COST_FN_COLUMN, COST_FP_COLUMN, FAIL_ON_FINDING, GAUC, JOIN,
    LOWER_IS_POSITIVE, MARGIN, METHOD_BINNED, METHOD_EXACT, OVER, Parameter, REQUIRE, SAVE_STATE, SORT, TOP,
    TRIALS, WEIGHT,
};
use bineval_model::{Backend, Error, Method, Request};

use crate::usage_error;

/// What a run is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Metrics,
    /// A comparison of models on the same rows.
    Comparison,
    /// A comparison of one model on two samples.
    #[cfg(feature = "loader")]
    Samples,
    /// Curves, and the search for a threshold.
    #[cfg(feature = "loader")]
    Sweep,
    /// The search for the segments in which a model fails.
    #[cfg(feature = "loader")]
    Discovery,
}

impl Purpose {
    pub(crate) fn is_comparison(self) -> bool {
        #[cfg(feature = "loader")]
        if self == Self::Samples {
            return true;
        }
        self == Self::Comparison
    }

    fn is_discovery(self) -> bool {
        #[cfg(feature = "loader")]
        if self == Self::Discovery {
            return true;
        }
        false
    }
}

#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "loader"), expect(dead_code, reason = "only runs on files can lack some of these"))]
enum Feature {
    Comparison,
    Slices,
    Gauc,
    Clusters,
    Intervals,
    Weights,
    Trials,
    Gates,
    OperatingPoints,
    Sorting,
    SecondSample,
    SavedState,
    GpuOrBins,
    Join,
    RowCosts,
    Findings,
    SortKey,
    NegatedScores,
}

struct Limit {
    subject: &'static str,
    applies: fn(&Request, Purpose) -> bool,
    lacks: &'static [Feature],
    remedy: Remedy,
}

enum Remedy {
    Pass(Parameter<'static>),
    PassEither(Parameter<'static>, Parameter<'static>),
    Do(&'static str),
}

/// The first that a request runs into is the one that it is refused for.
const LIMITS: &[Limit] = {
    use Feature::*;
    &[
        Limit {
            subject: "discover",
            applies: |_, purpose| purpose.is_discovery(),
            lacks: &[SecondSample, Gauc, Gates, OperatingPoints, SortKey, SavedState, GpuOrBins, RowCosts],
            remedy: Remedy::Do("leave it out here, and give a finding's conditions to a command that can"),
        },
        Limit {
            subject: "discover",
            applies: |_, purpose| purpose.is_discovery(),
            lacks: &[NegatedScores],
            remedy: Remedy::Do("give it probabilities of the positive class"),
        },
        Limit {
            subject: "eval, curve, threshold or compare",
            applies: |_, purpose| !purpose.is_discovery(),
            lacks: &[Findings],
            remedy: Remedy::Do("that is only for discover"),
        },
        Limit {
            subject: "an evaluation",
            applies: |_, purpose| !purpose.is_comparison(),
            lacks: &[SecondSample],
            remedy: Remedy::Do("use compare"),
        },
        #[cfg(feature = "loader")]
        Limit {
            subject: "a curve or a search for a threshold",
            applies: |_, purpose| purpose == Purpose::Sweep,
            lacks: &[Gates, Gauc, Clusters, Intervals, Sorting],
            remedy: Remedy::Do("that is only for eval and compare"),
        },
        #[cfg(feature = "loader")]
        Limit {
            subject: "a curve or a search for a threshold",
            applies: |request, purpose| purpose == Purpose::Sweep && !request.question.plots,
            lacks: &[OperatingPoints],
            remedy: Remedy::Do("that is only for eval and compare, and for the plot of a curve"),
        },
        Limit {
            subject: "eval, curve or compare",
            applies: |request, _| request.question.goal.is_none(),
            lacks: &[RowCosts],
            remedy: Remedy::Do("that is only for threshold"),
        },
        Limit {
            subject: "the GPU backend or the binned method",
            applies: |request, _| !request.resources.is_exact_cpu(),
            lacks: &[RowCosts],
            remedy: Remedy::Do("use the exact method on the CPU"),
        },
        Limit {
            subject: "with a cost for each row, threshold",
            applies: |request, _| request.columns.has_row_costs(),
            lacks: &[SavedState],
            remedy: Remedy::Do("a state holds no costs, so save it with eval"),
        },
        Limit {
            subject: "the GPU backend",
            applies: |request, _| request.resources.backend == Backend::Gpu,
            lacks: &[Comparison, Gauc, Trials],
            remedy: Remedy::Pass(BACKEND_CPU),
        },
        Limit {
            subject: "with weights or slices, the GPU backend",
            applies: |Request { columns, resources, .. }, _| {
                resources.backend == Backend::Gpu
                    && (columns.weight.is_some() || !columns.slicings.is_empty())
            },
            lacks: &[Clusters, Intervals],
            remedy: Remedy::Pass(BACKEND_CPU),
        },
        Limit {
            subject: "the GPU's exact method",
            applies: |request, _| is_on_gpu_by(request, Method::Exact),
            lacks: &[Slices, Weights],
            remedy: Remedy::PassEither(BACKEND_CPU, METHOD_BINNED),
        },
        Limit {
            subject: "the GPU's binned method",
            applies: |request, _| is_on_gpu_by(request, Method::Binned),
            lacks: &[SecondSample, Clusters, Intervals, OperatingPoints],
            remedy: Remedy::PassEither(METHOD_EXACT, BACKEND_CPU),
        },
        Limit {
            subject: "the binned method",
            applies: |request, _| request.resources.chosen_method() == Method::Binned,
            lacks: &[Comparison, SecondSample, Gauc, Clusters, Intervals, OperatingPoints],
            remedy: Remedy::Pass(METHOD_EXACT),
        },
        Limit {
            subject: "compare",
            applies: |_, purpose| purpose.is_comparison(),
            lacks: &[SavedState],
            remedy: Remedy::Do("use eval"),
        },
    ]
};

/// They hold for every kind of run, beside the limits of that.
#[cfg(feature = "loader")]
const OF_SPARK: &[Limit] = &[
    Limit {
        subject: "Spark",
        applies: |_, _| true,
        lacks: &[Feature::GpuOrBins, Feature::SecondSample],
        remedy: Remedy::Do("evaluate on one machine"),
    },
    Limit {
        subject: "Spark",
        applies: |_, _| true,
        lacks: &[Feature::Join],
        remedy: Remedy::Do("join the DataFrames in Spark first, or evaluate on one machine"),
    },
];

fn is_on_gpu_by(Request { resources, .. }: &Request, method: Method) -> bool {
    resources.backend == Backend::Gpu && resources.chosen_method() == method
}

/// `weighted` is apart from the request, since arrays and saved states have weights with no column for them.
pub(crate) fn check(request: &Request, purpose: Purpose, weighted: bool) -> Result<(), Error> {
    check_against(LIMITS, request, purpose, weighted)
}

#[cfg(feature = "loader")]
pub(crate) fn check_spark(request: &Request) -> Result<(), Error> {
    check_against(OF_SPARK, request, Purpose::Metrics, false)
}

fn check_against(limits: &[Limit], request: &Request, purpose: Purpose, weighted: bool) -> Result<(), Error> {
    let Request { columns, question, resources } = request;
    let is_wanted = |feature: &&Feature| match feature {
        Feature::Comparison => purpose == Purpose::Comparison,
        Feature::Slices => !columns.slicings.is_empty(),
        Feature::Gauc => columns.gauc.is_some(),
        Feature::Clusters => columns.cluster.is_some(),
        Feature::Intervals => question.confidence.is_some(),
        Feature::Weights => weighted,
        Feature::Trials => columns.has_trials(),
        Feature::Gates => question.all_gates().next().is_some(),
        Feature::OperatingPoints => !question.at.is_empty(),
        Feature::Sorting => question.sort.is_some() || question.top.is_some(),
        Feature::SecondSample => columns.has_two_samples(),
        Feature::SavedState => columns.save_state.is_some(),
        Feature::GpuOrBins => !resources.is_exact_cpu(),
        Feature::Join => columns.mentions_a_join(),
        Feature::RowCosts => columns.has_row_costs(),
        Feature::Findings => {
            !columns.over.is_empty() || question.margin.is_some() || question.fail_on_finding
        }
        Feature::SortKey => question.sort.is_some(),
        Feature::NegatedScores => !question.lower_is_positive.is_empty(),
    };
    for Limit { subject, applies, lacks, remedy } in limits {
        if applies(request, purpose)
            && let Some(feature) = lacks.iter().find(is_wanted)
        {
            return Err(usage_error(format!("{subject} cannot do {feature}: {remedy}")));
        }
    }
    Ok(())
}

impl fmt::Display for Feature {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Comparison => formatter.write_str("compare"),
            Self::Slices => BY.fmt(formatter),
            Self::Gauc => GAUC.fmt(formatter),
            Self::Clusters => CLUSTER.fmt(formatter),
            Self::Intervals => CI.fmt(formatter),
            Self::Weights => WEIGHT.fmt(formatter),
            Self::Trials => TRIALS.fmt(formatter),
            Self::Gates => REQUIRE.fmt(formatter),
            Self::OperatingPoints => AT.fmt(formatter),
            Self::Sorting => write!(formatter, "{SORT} or {TOP}"),
            Self::SecondSample => AGAINST.fmt(formatter),
            Self::SavedState => SAVE_STATE.fmt(formatter),
            Self::GpuOrBins => formatter.write_str("the GPU backend or the binned method"),
            Self::Join => JOIN.fmt(formatter),
            Self::RowCosts => write!(formatter, "{COST_FP_COLUMN} or {COST_FN_COLUMN}"),
            Self::Findings => write!(formatter, "{OVER}, {MARGIN} or {FAIL_ON_FINDING}"),
            Self::SortKey => SORT.fmt(formatter),
            Self::NegatedScores => LOWER_IS_POSITIVE.fmt(formatter),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pass(parameter) => write!(formatter, "use {parameter}"),
            Self::PassEither(first, second) => write!(formatter, "use {first} or {second}"),
            Self::Do(advice) => formatter.write_str(advice),
        }
    }
}
