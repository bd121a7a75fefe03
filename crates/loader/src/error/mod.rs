//! A fault in the input, with as much as is known of where it is.

mod fault;
mod quoting;

use std::path::{Path, PathBuf};

use bineval_model::Cancelled;

pub(crate) use self::fault::{Fault, MOST_NESTING, Place};
pub(crate) use self::quoting::{listed, quoted, shown_path};

#[derive(Debug)]
pub(crate) struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    file: Option<PathBuf>,
    /// A sheet, an array or the key of a join, in words.
    section: Option<String>,
    place: Option<Place>,
    column: Option<String>,
    fault: Fault,
}

impl Error {
    pub(crate) fn in_file(mut self, file: &Path) -> Self {
        self.0.file.get_or_insert_with(|| file.to_owned());
        self
    }

    #[cfg(feature = "formats")]
    pub(crate) fn in_section(self, kind: &str, name: &str) -> Self {
        self.within(format!("{kind} {}", quoted(name.as_bytes())))
    }

    pub(crate) fn within(mut self, section: String) -> Self {
        self.0.section.get_or_insert(section);
        self
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    pub(crate) fn in_column(mut self, column: &str) -> Self {
        self.0.column.get_or_insert_with(|| quoted(column.as_bytes()));
        self
    }
}

impl Fault {
    pub(crate) fn at(self, place: Place) -> Error {
        Error::from(self).at(place)
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self(Box::new(Details { file: None, section: None, place: None, column: None, fault }))
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Fault::Io(error).into()
    }
}

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Fault::Sink(cancelled.into()).into()
    }
}

impl From<Fault> for bineval_model::Error {
    fn from(fault: Fault) -> Self {
        Error::from(fault).into()
    }
}

impl From<Error> for bineval_model::Error {
    fn from(error: Error) -> Self {
        let Details { file, section, place, column, fault } = *error.0;
        let error = match fault {
            Fault::Sink(error) => return error,
            Fault::State(error) => error,
            Fault::Io(source) => source.into(),
            fault => Self::new(fault.kind(), fault),
        };
        let file = file.as_deref().filter(|file| !file.as_os_str().is_empty()).map(shown_path);
        let place = place.map(|place| place.to_string());
        let column = column.map(|column| format!("column {column}"));
        let whereabouts: Vec<_> = [file, section, place, column].into_iter().flatten().collect();
        if whereabouts.is_empty() { error } else { error.context(whereabouts.join(", ")) }
    }
}
