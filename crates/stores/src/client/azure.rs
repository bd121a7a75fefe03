//! Chooses the account and the credentials of Azure, also from the variables of its command, which object_store lacks.

use object_store::azure::AzureConfigKey as Key;

use super::pairs::{Pairs, has, remove, value, variable};

/// object_store prefers some of these to others, wherever they come from.
const CREDENTIALS: [Key; 5] =
    [Key::AccessKey, Key::SasKey, Key::Token, Key::ClientSecret, Key::FederatedTokenFile];
const OTHER_VARIABLES: [(&str, Key); 3] = [
    ("AZURE_STORAGE_ACCOUNT", Key::AccountName),
    ("AZURE_STORAGE_KEY", Key::AccessKey),
    ("IDENTITY_ENDPOINT", Key::MsiEndpoint),
];
const CONNECTION_STRING_KEYS: [(&str, Key); 5] = [
    ("AccountName", Key::AccountName),
    ("AccountKey", Key::AccessKey),
    ("SharedAccessSignature", Key::SasKey),
    ("BlobEndpoint", Key::Endpoint),
    ("UseDevelopmentStorage", Key::UseEmulator),
];

pub(super) fn settings(root: &str, variables: Pairs, options: Pairs) -> Pairs {
    let mut pairs = connection_string();
    let account = account_in(root).or_else(|| value(&options, Key::AccountName));
    let is_for = |account: &str| match value(&pairs, Key::AccountName) {
        Some(own) => own == account,
        None => value(&pairs, Key::Endpoint).is_none_or(|endpoint| endpoint.contains(account)),
    };
    if !account.is_none_or(is_for) {
        pairs.clear();
    }
    pairs.extend(
        OTHER_VARIABLES.iter().filter_map(|(name, key)| Some((key.as_ref().to_owned(), variable(name)?))),
    );
    pairs.extend(variables);
    if CREDENTIALS.into_iter().any(|key| has(&options, key)) {
        remove(&mut pairs, &CREDENTIALS);
    }
    [pairs, options].concat()
}

/// A name for a container that is the same whether its URL or a setting names its account.
pub(super) fn usual_root(root: &str, pairs: &Pairs) -> String {
    let container = root.split('@').next().unwrap_or(root);
    format!("{container}@{}", account_in(root).or_else(|| value(pairs, Key::AccountName)).unwrap_or_default())
}

fn account_in(root: &str) -> Option<&str> {
    root.split_once('@')?.1.split('.').next()
}

fn connection_string() -> Pairs {
    let text = variable("AZURE_STORAGE_CONNECTION_STRING").unwrap_or_default();
    let translated = |(name, value): (&str, &str)| {
        let (_, key) =
            CONNECTION_STRING_KEYS.iter().find(|(own, _)| own.eq_ignore_ascii_case(name.trim()))?;
        Some((key.as_ref().to_owned(), value.to_owned()))
    };
    text.split(';').filter_map(|part| part.split_once('=')).filter_map(translated).collect()
}
