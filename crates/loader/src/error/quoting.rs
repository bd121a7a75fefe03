//! How paths, text and lists from a user's files appear in messages.

use std::path::Path;

pub(crate) fn shown_path(path: &Path) -> String {
    if path.as_os_str() == "-" { "standard input".to_owned() } else { bineval_model::location::shown(path) }
}

/// A user's text, shortened, with its control codes made visible.
pub(crate) fn quoted(text: &[u8]) -> String {
    const SHOWN_BYTES: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN_BYTES)]);
    format!("{shown:?}{}", if text.len() > SHOWN_BYTES { "..." } else { "" })
}

pub(crate) fn listed(items: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
