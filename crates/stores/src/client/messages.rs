//! Says what went wrong in bineval's own words.
//!
//! object_store's messages hold the whole URL and the server's reply, which may echo a signature or a token. The status
//! is taken from that text, since it is all that delta_kernel passes on of some errors.

use std::error::Error;
use std::io::{self, ErrorKind};

use bineval_model::location::shown;

use super::no_credentials;
use super::settings::ClientSettings;
use crate::Object;

const FAILED_REQUEST: &str = "Error performing ";
const STATUS: &str = "non-2xx status code: ";
/// The paths at which a machine in each cloud is given its credentials.
const CREDENTIAL_PATHS: [&str; 3] = ["/latest/api/token", "/computeMetadata/", "/identity/oauth2/token"];
const LONGEST_CODE: usize = 40;

/// For the error of a library that was given the store of `object`. `None` if it is not that of a request.
pub fn explain(error: &dyn Error, object: &Object) -> Option<io::Error> {
    let text = error.to_string();
    let is_of_a_request = text.contains(FAILED_REQUEST) || text.contains("HTTP error");
    is_of_a_request.then(|| failure(error, &object.client.settings))
}

pub(super) fn failure(error: &dyn Error, settings: &ClientSettings) -> io::Error {
    let text = error.to_string();
    let request = text.split(STATUS).next().unwrap_or_default();
    let (kind, message) = match status(&text) {
        _ if CREDENTIAL_PATHS.iter().any(|path| request.contains(path)) => return no_credentials(),
        Some(404) => {
            (ErrorKind::NotFound, format!("there is no such file or bucket ({})", reply(&text, settings)))
        }
        Some(401 | 403) => (
            ErrorKind::PermissionDenied,
            format!(
                "access is denied ({}). Check the credentials, and what they allow",
                reply(&text, settings)
            ),
        ),
        Some(_) => (ErrorKind::Other, format!("the server answered {}", reply(&text, settings))),
        None if text.contains("redirect without LOCATION") => {
            (ErrorKind::InvalidInput, "the bucket is in another region. Name that in AWS_REGION".to_owned())
        }
        None if text.contains("Content-Length Header missing") => {
            let problem = "the server does not give the file's length. Pipe it in from curl instead";
            (ErrorKind::InvalidInput, problem.to_owned())
        }
        None if text.contains("Range request not supported") => {
            (ErrorKind::Unsupported, "the server does not serve ranges".to_owned())
        }
        None => (ErrorKind::Other, format!("the request failed: {}", cause(error, settings))),
    };
    io::Error::new(kind, message)
}

/// The innermost cause, such as "Connection refused".
pub(super) fn cause(error: &dyn Error, settings: &ClientSettings) -> String {
    let innermost = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let text = innermost.map_or_else(|| error.to_string(), ToString::to_string);
    // A reply's body comes after this.
    let text = text.split("error response").next().unwrap_or_default();
    let words = text.split(' ').map(|word| match word.find("http").filter(|_| word.contains("://")) {
        Some(start) => shown(word[start..].as_ref()),
        None => word.to_owned(),
    });
    settings.without_secrets(Vec::from_iter(words).join(" "))
}

/// Whether the server took the request, and its reply then went wrong.
pub(super) fn is_broken_reply(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::Generic { .. }) && !error.to_string().contains(FAILED_REQUEST)
}

/// Whether a tag did not match, or a range was past the end. A reply that was resumed has only its status to say so.
pub(super) fn shows_another_version(error: &object_store::Error) -> bool {
    matches!(error, object_store::Error::Precondition { .. })
        || matches!(status(&error.to_string()), Some(412 | 416))
}

fn status(text: &str) -> Option<u16> {
    text.split_once(STATUS)?.1.get(..3)?.parse().ok()
}

/// Such as "403 Forbidden, SignatureDoesNotMatch".
fn reply(text: &str, settings: &ClientSettings) -> String {
    let between = |start: &str, end: char| text.split_once(start)?.1.split(end).next();
    let is_a_word =
        |code: &&str| code.len() <= LONGEST_CODE && code.bytes().all(|byte| byte.is_ascii_alphabetic());
    let parts = between(STATUS, ':').into_iter().chain(between("<Code>", '<').filter(is_a_word));
    settings.without_secrets(Vec::from_iter(parts).join(", "))
}
