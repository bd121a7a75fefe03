//! Chooses the credentials and the endpoint of S3 in the order that the AWS tools do.

use std::io;

use object_store::aws::AmazonS3ConfigKey as Key;

use super::aws_profile::Profile;
use super::no_credentials;
use super::pairs::{Pairs, has, remove, value, variable};

pub(super) const PROFILE: &str = "profile";

/// Keys and their token belong together, so all are taken from the first source that has any.
const CREDENTIALS: [Key; 3] = [Key::AccessKeyId, Key::SecretAccessKey, Key::Token];

pub(super) fn settings(mut variables: Pairs, options: Pairs) -> io::Result<Pairs> {
    let chosen = options.iter().rfind(|(key, _)| key == PROFILE).map(|(_, name)| name.clone());
    if has(&options, Key::AccessKeyId) || chosen.is_some() {
        remove(&mut variables, &CREDENTIALS);
    }
    if has(&options, Key::Endpoint) {
        remove(&mut variables, &[Key::S3Endpoint]);
    }
    let given = [variables, options].concat();
    let name = chosen.or_else(|| variable("AWS_PROFILE")).or_else(|| variable("AWS_DEFAULT_PROFILE"));
    let profile = Profile::find(name.as_deref())?;
    let mut pairs = profile.region_and_endpoint();
    if has(&given, Key::DefaultRegion) {
        remove(&mut pairs, &[Key::Region]);
    }
    let is_unsigned = value(&given, Key::SkipSignature).is_some_and(is_true);
    let has_identity = name.is_none() && has(&given, Key::WebIdentityTokenFile);
    if !is_unsigned && !has_identity && !has(&given, Key::AccessKeyId) {
        pairs.extend(profile.credentials()?);
    }
    pairs.extend(given);
    let sources = [
        Key::AccessKeyId,
        Key::WebIdentityTokenFile,
        Key::ContainerCredentialsRelativeUri,
        Key::ContainerCredentialsFullUri,
    ];
    let would_ask_the_instance = !is_unsigned && !sources.into_iter().any(|key| has(&pairs, key));
    if would_ask_the_instance && variable("AWS_EC2_METADATA_DISABLED").is_some_and(|text| is_true(&text)) {
        return Err(no_credentials());
    }
    Ok(pairs)
}

fn is_true(text: &str) -> bool {
    ["1", "true", "on", "yes", "y"].iter().any(|word| text.eq_ignore_ascii_case(word))
}
