//! A profile in the files of the AWS tools, which object_store does not read.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use super::pairs::{Pairs, variable};
use crate::refusal;

/// In a profile, and in the JSON that a credential process prints.
const CREDENTIALS: [(&str, &str); 3] = [
    ("aws_access_key_id", "AccessKeyId"),
    ("aws_secret_access_key", "SecretAccessKey"),
    ("aws_session_token", "SessionToken"),
];
/// These take an exchange with AWS, which is left to its own command.
const EXCHANGES: [&str; 4] = ["role_arn", "sso_session", "sso_start_url", "login_session"];

pub(super) struct Profile {
    name: String,
    values: HashMap<String, String>,
}

impl Profile {
    /// Without a name it is the default profile, which need not exist.
    pub(super) fn find(named: Option<&str>) -> io::Result<Self> {
        let name = named.unwrap_or("default");
        let config = read("AWS_CONFIG_FILE", "config")?;
        let credentials = read("AWS_SHARED_CREDENTIALS_FILE", "credentials")?;
        let sections = [
            section(&config, name).filter(|_| name == "default"),
            section(&config, &format!("profile {name}")),
            section(&credentials, name),
        ];
        if named.is_some() && sections.iter().all(Option::is_none) {
            return Err(refusal(format!(
                "there is no AWS profile {name:?} in the config or the credentials file"
            )));
        }
        Ok(Self { name: name.to_owned(), values: sections.into_iter().flatten().flatten().collect() })
    }

    pub(super) fn region_and_endpoint(&self) -> Pairs {
        self.pairs(["region", "endpoint_url"])
    }

    pub(super) fn credentials(&self) -> io::Result<Pairs> {
        if EXCHANGES.iter().any(|&key| self.values.contains_key(key)) {
            let mut export = Command::new("aws");
            export.args(["configure", "export-credentials", "--format", "process", "--profile", &self.name]);
            return self.printed_by(export, "`aws configure export-credentials`");
        }
        let keys = self.pairs(CREDENTIALS.map(|(key, _)| key));
        let Some(line) = self.values.get("credential_process").filter(|_| keys.is_empty()) else {
            return Ok(keys);
        };
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut process = Command::new(shell);
        process.args([flag, line]);
        self.printed_by(process, "its credential_process")
    }

    fn pairs<const N: usize>(&self, keys: [&str; N]) -> Pairs {
        keys.into_iter().filter_map(|key| Some((key.to_owned(), self.values.get(key)?.clone()))).collect()
    }

    fn printed_by(&self, mut command: Command, called: &str) -> io::Result<Pairs> {
        // Standard input may hold the rows. Standard error may ask the user to log in.
        let output = command.stdin(Stdio::null()).stderr(Stdio::inherit()).output();
        let output = output.ok().filter(|output| output.status.success());
        let printed: serde_json::Value =
            output.and_then(|output| serde_json::from_slice(&output.stdout).ok()).unwrap_or_default();
        let pair = |(key, field): (&str, &str)| Some((key.to_owned(), printed[field].as_str()?.to_owned()));
        let pairs = Pairs::from_iter(CREDENTIALS.into_iter().filter_map(pair));
        if pairs.is_empty() {
            let message =
                format!("the AWS profile {:?} needs {called}, which gave no credentials", self.name);
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
        }
        Ok(pairs)
    }
}

/// Empty if there is no such file.
fn read(variable_of_path: &str, usual_name: &str) -> io::Result<String> {
    let usual = || Some(std::env::home_dir()?.join(".aws").join(usual_name));
    match variable(variable_of_path).map(PathBuf::from).or_else(usual).filter(|path| path.exists()) {
        Some(path) => std::fs::read_to_string(&path)
            .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))),
        None => Ok(String::new()),
    }
}

fn section(text: &str, name: &str) -> Option<Pairs> {
    let title = |line: &str| {
        let (title, _) = line.trim().strip_prefix('[')?.split_once(']')?;
        Some(Vec::from_iter(title.split_whitespace()).join(" "))
    };
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    lines.find(|line| title(line).is_some_and(|title| title == name))?;
    let mut pairs = Pairs::new();
    let mut is_in_a_service = false;
    for line in lines.take_while(|line| title(line).is_none()) {
        let Some((key, value)) = line.split_once('=').filter(|_| !line.trim_start().starts_with(['#', ';']))
        else {
            continue;
        };
        // The lines that are indented under `sts =` and its like are of that service alone.
        if !(is_in_a_service && line.starts_with([' ', '\t'])) {
            is_in_a_service = value.trim().is_empty();
            pairs.extend(
                (!is_in_a_service).then(|| (key.trim().to_ascii_lowercase(), value.trim().to_owned())),
            );
        }
    }
    Some(pairs)
}
