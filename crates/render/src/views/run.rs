//! What a report is of, in words.

use bineval_model::Run;

use super::first_few;

/// A shell's glob may have become thousands of inputs. JSON has them all.
const INPUTS_SHOWN: usize = 5;

/// One sentence, such as `Inputs: a.csv; label: y; where: age>=18`, unless there is nothing to say.
pub(crate) fn description(run: &Run) -> Option<String> {
    let inputs =
        run.inputs.iter().map(|input| if input == "-" { "standard input".to_owned() } else { input.clone() });
    let parts = [
        ("inputs", first_few(inputs, INPUTS_SHOWN).join(", ")),
        ("label", run.label.clone().unwrap_or_default()),
        ("positive", run.positive.clone().unwrap_or_default()),
        ("weight", run.weight.clone().unwrap_or_default()),
        ("where", run.filters.join(" and ")),
    ];
    let parts = parts.iter().filter(|(_, value)| !value.is_empty());
    let mut sentence = parts.map(|(name, value)| format!("{name}: {value}")).collect::<Vec<_>>().join("; ");
    sentence.get_mut(..1)?.make_ascii_uppercase();
    Some(format!("{sentence}; bineval {}", run.version))
}
