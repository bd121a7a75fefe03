//! The settings of object stores. Their values may be secrets, so nothing here prints one.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::values;

/// Each is `KEY=VALUE`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StorageOptions(#[serde(deserialize_with = "values::list")] pub Vec<String>);

impl StorageOptions {
    /// With the keys in lower case. An error completes a sentence about the parameter.
    pub fn pairs(&self) -> Result<Vec<(String, String)>, &'static str> {
        // A secret that was given alone may end with `=`, and must not be taken for a key.
        let is_key = |key: &str| {
            let is_in_one_case = key == key.to_ascii_lowercase() || key == key.to_ascii_uppercase();
            is_in_one_case && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        let pair = |text: &String| match text.split_once('=') {
            Some((key, value)) if is_key(key) && !key.is_empty() && !value.trim_matches('=').is_empty() => {
                Ok((key.to_ascii_lowercase(), value.trim().to_owned()))
            }
            _ => Err("takes KEY=VALUE, as in region=eu-west-1"),
        };
        self.0.iter().map(pair).collect()
    }
}

impl fmt::Debug for StorageOptions {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("StorageOptions").finish_non_exhaustive()
    }
}
