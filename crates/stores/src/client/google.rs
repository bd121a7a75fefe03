//! Chooses the credentials and the endpoint of Google Cloud Storage.

use object_store::gcp::GoogleConfigKey as Key;

use super::pairs::{Pairs, has, remove, variable};

const CREDENTIALS: [Key; 4] =
    [Key::BearerToken, Key::ServiceAccount, Key::ServiceAccountKey, Key::ApplicationCredentials];

pub(super) fn settings(mut variables: Pairs, mut options: Pairs) -> Pairs {
    // The other stores' name for it must not be passed over, which would lead to Google's own bucket.
    for (key, _) in options.iter_mut().filter(|(key, _)| key == "endpoint" || key == "endpoint_url") {
        *key = Key::BaseUrl.as_ref().to_owned();
    }
    if CREDENTIALS.into_iter().any(|key| has(&options, key)) {
        remove(&mut variables, &CREDENTIALS);
    }
    let given = [variables, options].concat();
    let mut pairs = Pairs::new();
    if let Some(host) = variable("STORAGE_EMULATOR_HOST").filter(|_| !has(&given, Key::BaseUrl)) {
        let url = if host.contains("://") { host } else { format!("http://{host}") };
        pairs.push((Key::BaseUrl.as_ref().to_owned(), url));
        pairs.push((Key::SkipSignature.as_ref().to_owned(), (!has(&given, Key::BearerToken)).to_string()));
    }
    [pairs, given].concat()
}
