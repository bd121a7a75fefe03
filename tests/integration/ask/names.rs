//! Other names for a figure, and the help that a mistyped one gets.

use bineval::{Files, Goal, Options, compare_files, evaluate_files, find_thresholds};
use bineval_tests::shapes::Shape;
use serde_json::json;

use super::two_models;
use crate::dumps::{Dump, Format};

#[test]
fn an_alias_stands_for_its_name_wherever_one_is_typed() {
    let dump = Dump::new(two_models(Shape::Ties(8), 300, false, None), &[Format::Csv]).by(&["a"]);
    let answers = |name: &str| {
        let options = Options::new()
            .at(format!("{name}>=0.6"))
            .require(format!("delta.at.0.{name}.low>0"))
            .require_slices(format!("candidate.{name}>0"))
            .sort(format!("delta.{name}:desc"));
        let compared = compare_files(&dump.files(), &options).unwrap().results;
        let compared =
            compared.iter().map(|result| json!([result.slice, result.candidate.at, result.gates[0].value]));
        let goal = Goal::minimize(name).subject_to(format!("{name}>=0.6"));
        let chosen =
            find_thresholds(&dump.files(), &Options::new(), &goal).unwrap().results[0].point.unwrap();
        json!([Vec::from_iter(compared), chosen])
    };
    for (alias, name) in [("sensitivity", "recall"), ("tpr", "recall"), ("ppv", "precision")] {
        assert_eq!(bineval_oracle::compare(&answers(name), &answers(alias)), Ok(()), "{alias}");
    }
}

#[test]
fn a_mistyped_name_gets_the_nearest_few() {
    let files = Files::new(["no-such-file"]).label("y").score("risk").score("t").by(["a"]);
    let evaluated = |options: Options| evaluate_files(&files, &options).unwrap_err().to_string();
    let compared = |options: Options| compare_files(&files, &options).unwrap_err().to_string();
    for (message, nearest) in [
        (evaluated(Options::new().require("auc>0.5")), "roc_auc"),
        (evaluated(Options::new().require("ROC_AUC>0.5")), "roc_auc"),
        (evaluated(Options::new().require_slices("logloss<1")), "log_loss"),
        (evaluated(Options::new().sort("breir:desc")), "brier"),
        (evaluated(Options::new().at("recal>=0.5")), "recall"),
        (evaluated(Options::new().lower_is_positive("rsik")), "risk"),
        (compared(Options::new().at("fpr<=0.1").require("delta.at.0.recal>0")), "delta.at.0.recall"),
        (compared(Options::new().require("delta.roc_auc.lo>0")), "delta.roc_auc.low"),
    ] {
        assert!(message.contains(&format!("nearest are {nearest},")) && message.len() < 200, "{message}");
    }
}
