//! A glob that is matched one name at a time, against a store's listings or the files in a table's log.

use std::sync::Arc;

use glob::Pattern;

use crate::error::Fault;

pub(super) const WILDCARDS: [char; 3] = ['*', '?', '['];

/// What is still to be matched below some folder. All that is under a match is matched too.
#[derive(Clone)]
pub(crate) struct Glob {
    components: Arc<[Pattern]>,
    /// The components that may come next. There are several after a `**`.
    places: Vec<usize>,
}

impl Glob {
    pub(super) fn everything() -> Self {
        Self { components: Arc::new([]), places: vec![0] }
    }

    pub(super) fn new(components: &[impl AsRef<str>]) -> Result<Self, Fault> {
        let components = components.iter().map(|text| pattern(text.as_ref())).collect::<Result<_, _>>()?;
        Ok(Self { components, places: Vec::new() }.at([0]))
    }

    /// Of a file or a folder in this one. A hidden name has to be asked for by its own mark, not by a wildcard.
    pub(super) fn after(&self, name: &str, is_hidden: bool) -> Self {
        self.at(self.places.iter().filter_map(|&place| match self.components.get(place) {
            Some(component) if component.as_str() != "**" => {
                let is_asked_for = !is_hidden || super::is_hidden(component.as_str().as_ref(), true);
                (is_asked_for && component.matches(name)).then_some(place + 1)
            }
            _ => (!is_hidden).then_some(place),
        }))
    }

    pub(crate) fn is_matched(&self) -> bool {
        self.places.contains(&self.components.len())
    }

    pub(super) fn can_match(&self) -> bool {
        !self.places.is_empty()
    }

    pub(crate) fn matches<'a>(&self, names: impl Iterator<Item = &'a str>) -> bool {
        names.fold(self.clone(), |glob, name| glob.after(name, false)).is_matched()
    }

    fn at(&self, starts: impl IntoIterator<Item = usize>) -> Self {
        let may_skip = |&place: &usize| (self.components.get(place)?.as_str() == "**").then_some(place + 1);
        let mut places =
            Vec::from_iter(starts.into_iter().flat_map(|start| std::iter::successors(Some(start), may_skip)));
        places.sort_unstable();
        places.dedup();
        Self { components: self.components.clone(), places }
    }
}

pub(super) fn pattern(component: &str) -> Result<Pattern, Fault> {
    Pattern::new(component).map_err(|error| Fault::Usage(format!("this is not a valid glob: {error}")))
}
