//! Finds the columns that a request names among those of one file. A name is never guessed.

use bineval_model::parameter::{
    BY, CLUSTER, COST_FN_COLUMN, COST_FP_COLUMN, EVENTS, GAUC, LABEL, ON, OVER, Parameter, SCORE, TRIALS,
    WEIGHT, WHERE,
};
use bineval_model::request::Columns;

use crate::error::{Fault, quoted};
use crate::filter::Filter;
use crate::part::Part;
use crate::path::{Step, list, matching, splits};
use crate::values::{Call, Derivation};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Label,
    Score,
    Weight,
    Filter(usize),
    Slice(usize),
    User,
    Cluster,
    Events,
    Trials,
    /// The cost of a mistake on a row of this class.
    Cost {
        positive: bool,
    },
    /// A part of the key of a join.
    Key,
}

#[derive(Clone)]
pub(crate) struct Wanted {
    pub(crate) role: Role,
    pub(crate) name: String,
    /// Set if the name may stand for the periods or bands of another column.
    call: Option<Call>,
    /// The slicings of its request are those that `discover` searches.
    is_of_search: bool,
}

/// Where a wanted column's values are.
#[derive(Clone)]
pub(crate) enum Origin {
    Field { index: usize, path: Vec<Step> },
    Partition(usize),
}

/// What gives the classes first, then the scores in order, then the rest. Empty if the request names too little.
pub(crate) fn wanted(columns: &Columns, filters: &[Filter]) -> Vec<Wanted> {
    if !columns.are_named() {
        return Vec::new();
    }
    let classes =
        [(Role::Label, &columns.label), (Role::Events, &columns.events), (Role::Trials, &columns.trials)];
    let costs = [
        (Role::Cost { positive: false }, &columns.cost_fp_column),
        (Role::Cost { positive: true }, &columns.cost_fn_column),
    ];
    fn named((role, name): (Role, &Option<String>)) -> Option<(Role, &String)> {
        Some((role, name.as_ref()?))
    }
    let scores = columns.scores.iter().map(|name| (Role::Score, name));
    let weight = columns.weight.iter().map(|name| (Role::Weight, name));
    let filters = filters.iter().enumerate().map(|(index, filter)| (Role::Filter(index), &filter.column));
    let slices = columns
        .slicings_to_read()
        .iter()
        .enumerate()
        .flat_map(|(index, columns)| columns.iter().map(move |name| (Role::Slice(index), name)));
    let user = columns.gauc.iter().map(|name| (Role::User, name));
    let all = classes
        .into_iter()
        .filter_map(named)
        .chain(scores)
        .chain(weight)
        .chain(costs.into_iter().filter_map(named))
        .chain(filters)
        .chain(slices)
        .chain(user)
        .chain(columns.cluster.iter().map(|name| (Role::Cluster, name)));
    let call = |role, name| matches!(role, Role::Slice(_)).then(|| Call::parse(name)).flatten();
    let is_of_search = !columns.over.is_empty();
    all.map(|(role, name)| Wanted { role, name: name.clone(), call: call(role, name), is_of_search })
        .collect()
}

impl Wanted {
    /// A column as it is stored, with no periods or bands made of it.
    pub(crate) fn plain(role: Role, name: String) -> Self {
        Self { role, name, call: None, is_of_search: false }
    }

    fn parameter(&self) -> Parameter<'static> {
        match self.role {
            Role::Label => LABEL,
            Role::Score => SCORE,
            Role::Weight => WEIGHT,
            Role::Filter(_) => WHERE,
            Role::Slice(_) if self.is_of_search => OVER,
            Role::Slice(_) => BY,
            Role::User => GAUC,
            Role::Cluster => CLUSTER,
            Role::Events => EVENTS,
            Role::Trials => TRIALS,
            Role::Cost { positive: false } => COST_FP_COLUMN,
            Role::Cost { positive: true } => COST_FN_COLUMN,
            Role::Key => ON,
        }
    }

    /// The column that it is of, unless one has its whole name.
    pub(crate) fn source(&self) -> &str {
        self.call.as_ref().map_or(&self.name, |call| &call.column)
    }

    /// `Ok(None)` if nothing matches.
    pub(crate) fn find(&self, columns: &[String], part: &Part) -> Result<Option<Origin>, Fault> {
        match (self.find_named(&self.name, columns, part)?, &self.call) {
            (None, Some(call)) => self.find_named(&call.column, columns, part),
            (found, _) => Ok(found),
        }
    }

    /// What is to be made of the column that [`Self::find`] gives.
    fn derivation(&self, columns: &[String], part: &Part) -> Result<Option<Derivation>, Fault> {
        match &self.call {
            Some(call) if self.find_named(&self.name, columns, part)?.is_none() => {
                call.derivation(self.parameter()).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn find_named(&self, name: &str, columns: &[String], part: &Part) -> Result<Option<Origin>, Fault> {
        // Filters prune folders unopened, so for them a partition comes before a file's own column.
        if let (Role::Filter(_), Some(index)) = (self.role, part.partition(name)) {
            return Ok(Some(Origin::Partition(index)));
        }
        if let Some(index) = self.position(name, columns)? {
            return Ok(Some(Origin::Field { index, path: Vec::new() }));
        }
        let keys: Vec<_> = part.partitions.iter().map(|(key, _)| key.clone()).collect();
        if let Some(index) = self.position(name, &keys)? {
            return Ok(Some(Origin::Partition(index)));
        }
        for (stem, path) in splits(name) {
            if let Some(index) = self.position(stem, columns)? {
                return Ok(Some(Origin::Field { index, path }));
            }
        }
        Ok(None)
    }

    fn position(&self, name: &str, columns: &[String]) -> Result<Option<usize>, Fault> {
        match matching(name, columns)[..] {
            [] => Ok(numbered(name, columns)),
            [only] => Ok(Some(only)),
            ref several => Err(Fault::AmbiguousColumn {
                parameter: self.parameter(),
                name: name.to_owned(),
                columns: list(several.iter().map(|&index| &columns[index])),
            }),
        }
    }

    pub(crate) fn absent(&self, columns: &[String], part: &Part) -> Fault {
        Fault::NoSuchColumn {
            parameter: self.parameter(),
            name: quoted(self.source().as_bytes()),
            columns: list_all(columns, part),
        }
    }
}

/// `NAME#2` is the second of several columns that `NAME` matches.
fn numbered(name: &str, columns: &[String]) -> Option<usize> {
    let (name, number) = name.rsplit_once('#')?;
    let places = Some(matching(name, columns)).filter(|places| places.len() > 1)?;
    places.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
}

/// The columns of one file that a request uses.
#[derive(Default)]
pub(crate) struct Binding {
    /// For each wanted column. A field's index here is its place in `fields`.
    pub(crate) origins: Vec<Origin>,
    /// For each wanted column, if its slices are periods or bands of what is at its origin.
    pub(crate) derivations: Vec<Option<Derivation>>,
    /// The file's fields to read, ascending, each once.
    pub(crate) fields: Vec<usize>,
}

impl Binding {
    pub(crate) fn new(wanted: &[Wanted], columns: &[String], part: &Part) -> Result<Self, Fault> {
        if wanted.is_empty() {
            return Err(Fault::NoColumnsNamed(list_all(columns, part)));
        }
        let find = |wanted: &Wanted| wanted.find(columns, part)?.ok_or_else(|| wanted.absent(columns, part));
        let mut origins = wanted.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let derivations =
            wanted.iter().map(|wanted| wanted.derivation(columns, part)).collect::<Result<_, _>>()?;
        let is_used = |field: &usize| {
            origins.iter().any(|origin| matches!(origin, Origin::Field { index, .. } if index == field))
        };
        let fields: Vec<_> = (0..columns.len()).filter(is_used).collect();
        for origin in &mut origins {
            if let Origin::Field { index, .. } = origin {
                *index = fields.partition_point(|field| field < index);
            }
        }
        Ok(Self { origins, derivations, fields })
    }

    /// What is read of the fields, each once: a place in `fields`, and a path into that field.
    pub(crate) fn paths(&self) -> Vec<(usize, &[Step])> {
        let mut paths = Vec::new();
        for origin in &self.origins {
            if let Origin::Field { index, path } = origin
                && !paths.contains(&(*index, &path[..]))
            {
                paths.push((*index, &path[..]));
            }
        }
        paths
    }
}

fn list_all(columns: &[String], part: &Part) -> String {
    list(columns.iter().chain(part.partitions.iter().map(|(key, _)| key)))
}
