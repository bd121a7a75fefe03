//! One read of all the inputs, from their listing to their summary.

use bineval_core::provenance::Provenance;
use bineval_model::parameter::{
    EVENTS, LABEL, ONE_VS_REST, POSITIVE, SEPARATOR, STORAGE_OPTION, TRIALS, WEIGHT,
};
use bineval_model::request::Columns;

use crate::error::{Error, Fault};
use crate::filter::parse_filters;
use crate::names::{Binding, wanted};
use crate::part::Part;
use crate::run::WholeRead;
use crate::{Input, ReadOptions, Sink, Summary, format, join, text};

/// Finds what is wrong whatever the inputs hold.
pub fn check(columns: &Columns) -> Result<(), bineval_model::Error> {
    let problem = if columns.separator.is_some_and(|byte| !byte.is_ascii() || b"\"\r\n".contains(&byte)) {
        format!("{SEPARATOR} must be an ASCII character other than a quote or a line break")
    } else if columns.one_vs_rest && columns.positive.is_none() {
        format!("{ONE_VS_REST} needs {POSITIVE}, to say which class is the one")
    } else if columns.events.is_some() != columns.trials.is_some() {
        format!("summed rows need both {EVENTS} and {TRIALS}")
    } else if columns.has_trials() && (columns.label.is_some() || columns.positive.is_some()) {
        format!("{EVENTS} and {TRIALS} take the place of {LABEL} and {POSITIVE}: leave those out")
    } else if columns.has_trials() && columns.weight.is_some() {
        format!("{TRIALS} says how much each row counts for, so it cannot be used with {WEIGHT}")
    } else if let Err(problem) = columns.storage_options.pairs() {
        format!("{STORAGE_OPTION} {problem}")
    } else {
        text::encoding(columns)?;
        return Ok(parse_filters(columns).map(drop)?);
    };
    Err(Fault::Usage(problem).into())
}

/// The places among `names` of the columns that would be read, so that a caller need convert no others.
pub fn columns_among(columns: &Columns, names: &[String]) -> Result<Vec<usize>, bineval_model::Error> {
    let of_both_samples = [&columns.filters[..], &columns.against_filters].concat();
    let wanted = wanted(columns, &parse_filters(&Columns { filters: of_both_samples, ..columns.clone() })?);
    let fields = match columns.mentions_a_join() {
        true => join::fields_among(&wanted, columns, names),
        false => Binding::new(&wanted, names, &Part::default())?.fields,
    };
    // `NAME#2` needs the first of that name too.
    Ok((0..names.len()).filter(|&place| fields.iter().any(|&field| names[field] == names[place])).collect())
}

/// Gives `sink` every row, or returns an error. After an error it may have been given some.
pub fn load(
    input: &Input<'_>,
    options: &ReadOptions,
    sink: &dyn Sink,
) -> Result<(Summary, Provenance), bineval_model::Error> {
    let read = || match (input, &options.columns.join[..]) {
        (Input::Joined(sides), []) => join::read(sides.each_ref(), options, sink),
        (_, joined @ [_, ..]) => join::read([input, &Input::Paths(joined.to_vec())], options, sink),
        _ => {
            join::check_is_not_asked_for(&options.columns)?;
            let (listing, mut summary) = input.list(options)?;
            summary.merge(input.read(&WholeRead::new(options, &listing, sink)?, format::read)?);
            Ok(summary)
        }
    };
    // A request that is given up fails like any other.
    let mut summary =
        read().map_err(|error| options.cancellation.check().map_or_else(Error::from, |()| error))?;
    let provenance = summary.conclude(options)?;
    Ok((summary, provenance))
}
