//! A store's settings: the cloud's usual variables, and after them the storage options, which win.

use std::io;
use std::str::FromStr;

use bineval_model::parameter::STORAGE_OPTION;
use bineval_model::request::StorageOptions;
use object_store::RetryConfig;
use object_store::aws::AmazonS3ConfigKey;
use object_store::azure::AzureConfigKey;
use object_store::gcp::GoogleConfigKey;

use super::pairs::{Pairs, variables};
use super::{aws, azure, google};
use crate::address::{Address, Service};
use crate::refusal;

const MAX_RETRIES: &str = "max_retries";
/// A key with one of these in it has a secret for its value.
const SECRET_WORDS: [&str; 4] = ["key", "secret", "token", "proxy_url"];

pub(super) struct ClientSettings {
    pub(super) pairs: Pairs,
    pub(super) retries: RetryConfig,
}

impl ClientSettings {
    pub(super) fn gather(address: &Address, options: &StorageOptions) -> io::Result<Self> {
        let options = options.pairs().map_err(|error| refusal(format!("{STORAGE_OPTION} {error}")))?;
        if let Some((key, _)) = options.iter().find(|(key, _)| !is_known(key)) {
            return Err(refusal(format!("{STORAGE_OPTION} has no key {key}, for any store")));
        }
        let mut retries = RetryConfig::default();
        if let Some((_, count)) = options.iter().rfind(|(key, _)| key == MAX_RETRIES) {
            let problem = |_| refusal(format!("{STORAGE_OPTION} {MAX_RETRIES} takes a whole number"));
            retries.max_retries = count.parse::<u16>().map_err(problem)?.into();
        }
        let pairs = match address.service {
            Service::S3 => aws::settings(variables("AWS_"), options)?,
            Service::Google => google::settings(variables("GOOGLE_"), options),
            Service::Azure => azure::settings(&address.root, variables("AZURE_"), options),
            Service::Web => options,
        };
        Ok(Self { pairs, retries })
    }

    /// The settings that one builder has a key for.
    pub(super) fn known_as<K: FromStr>(&self) -> impl Iterator<Item = (K, &str)> {
        self.pairs.iter().filter_map(|(key, value)| Some((key.parse().ok()?, value.as_str())))
    }

    pub(super) fn names_plain_http(&self) -> bool {
        let is_endpoint = |key: &str| key.contains("endpoint") || key.ends_with("base_url");
        self.pairs.iter().any(|(key, value)| is_endpoint(key) && value.starts_with("http://"))
    }

    pub(super) fn without_secrets(&self, text: String) -> String {
        let is_secret = |(key, value): &&(String, String)| {
            value.len() > 3 && SECRET_WORDS.iter().any(|word| key.contains(word))
        };
        self.pairs.iter().filter(is_secret).fold(text, |text, (_, secret)| text.replace(secret, "(hidden)"))
    }
}

/// One run may reach several clouds, so a key of any is let through.
fn is_known(key: &str) -> bool {
    [MAX_RETRIES, aws::PROFILE].contains(&key)
        || key.parse::<AmazonS3ConfigKey>().is_ok()
        || key.parse::<GoogleConfigKey>().is_ok()
        || key.parse::<AzureConfigKey>().is_ok()
}
