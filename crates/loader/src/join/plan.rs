//! Which side each wanted column comes from.

use bineval_model::parameter::UNMATCHED_NEGATIVE;
use bineval_model::request::{Columns, Unmatched};

use super::{LEFT, RIGHT};
use crate::error::{Error, Fault};
use crate::names::{Binding, Origin, Role, Wanted};
use crate::part::Part;
use crate::path::matching;

/// It marks the joined side's column, where the inputs have one of the same name.
const SUFFIX: &str = "_right";

pub(super) struct JoinPlan {
    /// Binds the wanted columns to the names of both sides together.
    pub(super) binding: Binding,
    /// For each wanted column: its side, and its place among the columns that are carried from there.
    pub(super) sources: Vec<(usize, usize)>,
    /// What is read of each side: the columns that are carried, and then those of the key.
    pub(super) wanted: [Vec<Wanted>; 2],
    pub(super) key_columns: usize,
}

impl JoinPlan {
    pub(super) fn new(wanted: &[Wanted], columns: &Columns, names: [Vec<String>; 2]) -> Result<Self, Error> {
        let marked = names[RIGHT]
            .iter()
            .map(|name| if names[LEFT].contains(name) { format!("{name}{SUFFIX}") } else { name.clone() });
        let together = Vec::from_iter(names[LEFT].iter().cloned().chain(marked));
        let binding = Binding::new(wanted, &together, &Part::default())?;

        let (mut sources, mut of_sides) = (Vec::new(), [Vec::<Wanted>::new(), Vec::new()]);
        for (wanted, origin) in wanted.iter().zip(&binding.origins) {
            let Origin::Field { index, path } = origin else { continue };
            let field = binding.fields[*index];
            let (side, field) =
                field.checked_sub(names[LEFT].len()).map_or((LEFT, field), |field| (RIGHT, field));
            let name = path.iter().fold(own_name(&names[side], field), |name, step| format!("{name}{step}"));
            let is_of_negatives = matches!(
                wanted.role,
                Role::Score | Role::Weight | Role::Trials | Role::Cost { positive: false }
            );
            if side == RIGHT && is_of_negatives && columns.unmatched == Unmatched::Negative {
                let problem = format!(
                    "with {UNMATCHED_NEGATIVE}, this must be a column of the inputs, since a row without a partner needs it too"
                );
                return Err(Error::from(Fault::Usage(problem)).in_column(&wanted.name));
            }
            let carried = &mut of_sides[side];
            let place = carried.iter().position(|other| other.name == name).unwrap_or_else(|| {
                carried.push(Wanted::plain(wanted.role, name));
                carried.len() - 1
            });
            sources.push((side, place));
        }
        for key in &columns.on {
            // A name may itself have the sign in it.
            let is_one_name = names.iter().all(|names| names.contains(key));
            let pair = key.split_once('=').filter(|_| !is_one_name).unwrap_or((key, key));
            of_sides[LEFT].push(Wanted::plain(Role::Key, pair.0.trim().to_owned()));
            of_sides[RIGHT].push(Wanted::plain(Role::Key, pair.1.trim().to_owned()));
        }
        // Rows can be counted only in some column.
        for (carried, names) in
            of_sides.iter_mut().zip(&names).filter(|(carried, names)| carried.is_empty() && !names.is_empty())
        {
            carried.push(Wanted::plain(Role::Key, own_name(names, 0)));
        }
        Ok(Self { binding, sources, wanted: of_sides, key_columns: columns.on.len() })
    }

    pub(super) fn carried(&self, side: usize) -> usize {
        self.wanted[side].len() - self.key_columns
    }
}

/// What finds this one of a side's columns.
fn own_name(names: &[String], field: usize) -> String {
    let name = &names[field];
    match names.iter().filter(|other| *other == name).count() {
        1 => name.clone(),
        _ => format!("{name}#{}", names[..=field].iter().filter(|other| *other == name).count()),
    }
}

/// All that either side may be asked for.
pub(super) fn likely(wanted: &[Wanted], columns: &Columns) -> Vec<Wanted> {
    let unmarked = wanted.iter().filter(|wanted| wanted.source().contains(SUFFIX));
    let unmarked = unmarked.map(|wanted| Wanted::plain(wanted.role, wanted.source().replacen(SUFFIX, "", 1)));
    let keys = columns
        .on
        .iter()
        .flat_map(|key| key.split('='))
        .map(|name| Wanted::plain(Role::Key, name.to_owned()));
    wanted.iter().cloned().chain(unmarked).chain(keys).collect()
}

/// The places among the `names` of either side of the columns that a join may read, or take a name from.
pub(crate) fn fields_among(wanted: &[Wanted], columns: &Columns, names: &[String]) -> Vec<usize> {
    let field = |wanted: &Wanted| match wanted.find(names, &Part::default()) {
        Ok(Some(Origin::Field { index, .. })) => vec![index],
        // The read then says that it is ambiguous.
        Err(_) => matching(wanted.source(), names),
        _ => Vec::new(),
    };
    let fields = Vec::from_iter(likely(wanted, columns).iter().flat_map(field));
    if fields.is_empty() && !names.is_empty() { vec![0] } else { fields }
}
