//! A URL, as the store that it is in and its key there.

use std::io;
use std::path::Path;

use bineval_model::location::{is_web_scheme, shown, split_url};
use bineval_model::parameter::STORAGE_OPTION;

use crate::refusal;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Service {
    S3,
    Google,
    Azure,
    Web,
}

#[derive(Clone)]
pub(crate) struct Address {
    pub(crate) service: Service,
    /// Such as `s3://bucket`. On the web it is the whole URL, with any secret in that.
    pub(crate) root: String,
    /// As it is stored, with no percent-decoding, and no slash at either end.
    pub(crate) key: String,
}

impl Address {
    pub(crate) fn parse(url: &Path) -> io::Result<Self> {
        let (scheme, rest) = split_url(url).ok_or_else(|| refusal("this is not a URL"))?;
        if is_web_scheme(scheme) {
            return Ok(Self {
                service: Service::Web,
                root: format!("{scheme}://{rest}"),
                key: String::new(),
            });
        }
        let (service, usual_scheme) = match scheme.to_ascii_lowercase().as_str() {
            "s3" | "s3a" => (Service::S3, "s3"),
            "gs" => (Service::Google, "gs"),
            "az" | "abfs" | "abfss" => (Service::Azure, "abfss"),
            _ => {
                return Err(refusal(format!(
                    "bineval does not know {scheme}://. It takes paths, s3://, gs://, az://, abfss:// and http(s)://"
                )));
            }
        };
        if shown(url).len() != url.as_os_str().len() {
            return Err(refusal(format!(
                "this URL came with a password or a query. Give credentials with {STORAGE_OPTION}, or in the environment"
            )));
        }
        match rest.split_once('/').unwrap_or((rest, "")) {
            ("", _) => Err(refusal("this URL names no bucket")),
            (bucket, key) => Ok(Self {
                service,
                root: format!("{usual_scheme}://{bucket}"),
                key: key.trim_matches('/').to_owned(),
            }),
        }
    }
}
