//! Settings as keys and values, and the variables that they come from.

use std::str::FromStr;

/// Keys in lower case, with their values. Of two that mean the same, the later wins.
pub(super) type Pairs = Vec<(String, String)>;

/// An empty one counts as unset, as it does for the clouds' tools.
pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub(super) fn variables(prefix: &str) -> Pairs {
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let mut names = Vec::from_iter(names.filter(|name| name.starts_with(prefix)));
    names.sort();
    names.iter().filter_map(|name| Some((name.to_ascii_lowercase(), variable(name)?))).collect()
}

/// The last value under any spelling of a key.
pub(super) fn value<K: FromStr + PartialEq>(pairs: &Pairs, wanted: K) -> Option<&str> {
    pairs
        .iter()
        .rfind(|(key, _)| key.parse::<K>().is_ok_and(|key| key == wanted))
        .map(|(_, value)| value.as_str())
}

pub(super) fn has<K: FromStr + PartialEq>(pairs: &Pairs, wanted: K) -> bool {
    value(pairs, wanted).is_some()
}

pub(super) fn remove<K: FromStr + PartialEq>(pairs: &mut Pairs, unwanted: &[K]) {
    pairs.retain(|(key, _)| !key.parse().is_ok_and(|key| unwanted.contains(&key)));
}
