//! `--config FILE`: flags from TOML. They join the command line before it is parsed, so they mean what flags mean.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use bineval_model::unknown_name;
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, value_parser};
use toml::{Table, Value};

const CONFIG: &str = "config";
/// The command line adds to these, so that it cannot switch off a gate that was checked in.
const GATES: [&str; 2] = ["require", "require-slices"];

pub(crate) fn flag() -> Arg {
    Arg::new(CONFIG)
        .long(CONFIG)
        .value_name("FILE")
        .value_parser(value_parser!(PathBuf))
        .help("Flags from TOML; the command line wins, but the gates of both apply")
}

/// The arguments of the program, with those of the file that they name, if they name one.
pub(crate) fn expand(program: &Command, mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    // Flags that are required may be in the file. Any other fault is reported by the parse that follows.
    let Ok(given) = program.clone().ignore_errors(true).try_get_matches_from(&arguments) else {
        return Ok(arguments);
    };
    if let Some((name, given)) = given.subcommand()
        && let Some(command) = program.find_subcommand(name)
        && let Ok(Some(path)) = given.try_get_one::<PathBuf>(CONFIG)
    {
        let flags = flags_of_file(path, command, given).with_context(|| path.display().to_string())?;
        // After the names of the program and the command, and so before any `--`.
        arguments.splice(2..2, flags.into_iter().map(OsString::from));
    }
    Ok(arguments)
}

fn flags_of_file(path: &Path, command: &Command, given: &ArgMatches) -> Result<Vec<String>> {
    let text = std::fs::read_to_string(path)?;
    let table: Table = text.parse().or_else(|error: toml::de::Error| {
        let line = 1 + text
            .bytes()
            .take(error.span().map_or(0, |span| span.start))
            .filter(|&byte| byte == b'\n')
            .count();
        bail!("line {line} is not valid TOML: {}", error.message())
    })?;
    let known = || command.get_arguments().filter(|flag| flag.get_id() != CONFIG);
    let mut flags = Vec::new();
    for (key, value) in &table {
        let Some(flag) = known().find(|flag| flag.get_long() == Some(key)) else {
            let problem = unknown_name(key, known().filter_map(Arg::get_long));
            bail!("its keys are the flags of {}, and {problem}", command.get_name());
        };
        let spelled = spell(key, value, flag)?;
        let is_given = given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine);
        if !is_given || GATES.contains(&key.as_str()) {
            flags.extend(spelled);
        }
    }
    Ok(flags)
}

/// As it would be typed. With `=`, a value that starts with a dash stays a value.
fn spell(key: &str, value: &Value, flag: &Arg) -> Result<Vec<String>> {
    if !flag.get_action().takes_values() {
        let is_on =
            value.as_bool().with_context(|| format!("{key} is a switch, so it takes true or false"))?;
        return Ok(Vec::from_iter(is_on.then(|| format!("--{key}"))));
    }
    let spell_one = |value: &Value| {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Integer(number) => number.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Boolean(truth) => truth.to_string(),
            _ => bail!("{key} takes text or a number, or a list of those if it repeats"),
        };
        Ok(format!("--{key}={text}"))
    };
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().map(spell_one).collect()
}
