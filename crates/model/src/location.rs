//! Where a file is: at a path, or at a URL that is held in one.

use std::path::Path;

/// The scheme and what follows its `://`. A single letter is a drive on Windows.
pub fn split_url(location: &Path) -> Option<(&str, &str)> {
    let (scheme, rest) = location.to_str()?.split_once("://")?;
    (scheme.len() > 1 && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric())).then_some((scheme, rest))
}

pub fn is_url(location: &Path) -> bool {
    split_url(location).is_some()
}

pub fn is_web_scheme(scheme: &str) -> bool {
    ["http", "https"].iter().any(|web| scheme.eq_ignore_ascii_case(web))
}

/// For a message or a report. A URL loses its password and its query, which may be a signature.
pub fn shown(location: &Path) -> String {
    let Some((scheme, mut rest)) = split_url(location) else { return location.display().to_string() };
    let is_web = is_web_scheme(scheme);
    // In a store, `?` is also a wildcard.
    let starts_query = |&place: &usize| is_web || is_parameter(&rest[place + 1..]);
    let query = rest.match_indices(['?', '#']).map(|(place, _)| place).find(starts_query);
    rest = &rest[..query.unwrap_or(rest.len())];
    let authority = rest.split('/').next().unwrap_or(rest);
    // A password may hold a slash. Azure's `container@account` holds no password.
    let is_port = |text: &str| text.parse::<u16>().is_ok();
    let has_password = authority.split_once(':').is_some_and(|(_, after)| !is_port(after));
    if let Some((_, host)) = authority.rsplit_once('@').filter(|_| is_web || has_password) {
        rest = &rest[authority.len() - host.len()..];
    } else if has_password && !authority.starts_with('[') {
        rest = rest.split_once('@').map_or("", |(_, after)| after);
    }
    format!("{scheme}://{rest}")
}

fn is_parameter(text: &str) -> bool {
    let is_of_a_name = |byte: u8| byte.is_ascii_alphabetic() || byte == b'-';
    text.split_once('=').is_some_and(|(name, _)| !name.is_empty() && name.bytes().all(is_of_a_name))
}

#[cfg(test)]
mod tests {
    use super::shown;

    #[test]
    fn a_url_is_shown_without_its_secrets() {
        for (url, expected) in [
            ("https://host:8443/a@b.csv?token", "https://host:8443/a@b.csv"),
            ("https://user:p@ss@host/a.csv#part", "https://host/a.csv"),
            ("https://token@host/a.csv", "https://host/a.csv"),
            ("s3://KEY:se/cret@bucket/a.csv", "s3://bucket/a.csv"),
            ("az://box/a.csv?sv=1&sig=secret", "az://box/a.csv"),
        ] {
            assert_eq!(shown(url.as_ref()), expected);
        }
        for whole in ["s3://bucket/day=0?/city=A", "abfss://box@account.dfs.core.windows.net/a", "a?b=c.csv"]
        {
            assert_eq!(shown(whole.as_ref()), whole);
        }
    }
}
