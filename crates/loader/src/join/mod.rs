//! A join for evaluation: each row of the inputs gets at most one partner, and every row without one is accounted for.
//!
//! Both sides are read as bare columns. Conditions, labels and missing values are dealt with in the joined rows, by the
//! same code as for one file.

mod by_key;
mod by_position;
mod frame;
mod joined;
mod partitioner;
mod plan;
mod side;
mod table;

use bineval_model::parameter::{JOIN, ON, ON_POSITION, UNMATCHED};
use bineval_model::request::{Columns, Unmatched};

use self::joined::Joined;
use self::plan::JoinPlan;
pub(crate) use self::plan::fields_among;
use self::side::Side;
use crate::error::{Error, Fault};
use crate::listing::Listing;
use crate::part::Part;
use crate::run::WholeRead;
use crate::{Input, ReadOptions, Sink, Summary};

/// The places of the inputs and of the joined side, in any pair of things.
const LEFT: usize = 0;
const RIGHT: usize = 1;

/// For a read that has no joined side.
pub(crate) fn check_is_not_asked_for(columns: &Columns) -> Result<(), Fault> {
    match columns.mentions_a_join() {
        true => Err(Fault::Usage(format!(
            "{ON}, {ON_POSITION} and {UNMATCHED} need {JOIN}, to name the other side"
        ))),
        false => Ok(()),
    }
}

fn check(inputs: [&Input; 2], columns: &Columns) -> Result<(), Fault> {
    let problem = if columns.on.is_empty() != columns.on_position {
        format!("{JOIN} needs either a key with {ON}, or {ON_POSITION}")
    } else if columns.on_position && columns.unmatched != Unmatched::Error {
        format!("{UNMATCHED} needs a key: with {ON_POSITION}, nothing says which rows lack a partner")
    } else if inputs.iter().all(|input| input.paths().iter().any(|path| path == "-")) {
        "standard input can be read only once, but - is named twice".to_owned()
    } else {
        return Ok(());
    };
    Err(Fault::Usage(problem))
}

pub(crate) fn read(inputs: [&Input; 2], options: &ReadOptions, sink: &dyn Sink) -> Result<Summary, Error> {
    let columns = &options.columns;
    check(inputs, columns)?;
    // A partition may be passed over unless that would shift positions, or hide a repeated key.
    let pruning = if columns.on_position { Vec::new() } else { columns.filters.clone() };
    let with_columns = |columns| ReadOptions { columns, ..options.clone() };
    let (mut left, mut summary) =
        Side::open(inputs[LEFT], with_columns(Columns { filters: pruning, ..columns.clone() }), sink)?;
    let of_right = Columns { filters: Vec::new(), table_version: None, ..columns.clone() };
    let (mut right, listed) = Side::open(inputs[RIGHT], with_columns(of_right), sink)?;
    summary.warnings.extend(listed.warnings);
    if left.is_empty() {
        return Ok(summary);
    }

    let listing = Listing::of_one(Part::default());
    let run = WholeRead::new(options, &listing, sink)?;
    let likely = plan::likely(&run.wanted, columns);
    let plan =
        JoinPlan::new(&run.wanted, columns, [left.learn_names(&likely)?, right.learn_names(&likely)?])?;
    let joined = Joined::new(run.begin_file(0, &listing.parts[0], None), &plan, [&left, &right]);
    // A state remembers the files of the inputs alone, since one table of labels may serve many days.
    summary.merge(if columns.on_position { by_position::join(&joined)? } else { by_key::join(&joined)? });
    summary.join = Some(joined.finish()?);
    summary.merge(run.finish()?);
    Ok(summary)
}
