//! The configuration file. Each setting stands for a flag's variable, so the environment and the flags override it.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow, bail, ensure};
use clap::{Arg, ArgAction, Command};
use toml::{Table, Value};

pub const VARIABLE: &str = "POSTERN_CONFIG";
const FLAG: &str = "--config";
/// The S3 client reads these variables by itself.
const AWS_PREFIX: &str = "aws-";

/// Call before any thread starts.
pub fn apply(command: &Command) -> anyhow::Result<()> {
    let Some(path) = named_file() else { return Ok(()) };
    let variables = read(&path, command).with_context(|| format!("the configuration file {}", path.display()))?;
    for (name, value) in variables.into_iter().filter(|(name, _)| env::var_os(name).is_none()) {
        // SAFETY: the runtime has not started, and the only other thread is asleep.
        #[allow(unsafe_code)]
        unsafe {
            env::set_var(name, value);
        }
    }
    Ok(())
}

/// The parser cannot tell us, since what it accepts depends on the file.
fn named_file() -> Option<PathBuf> {
    let mut arguments = env::args_os().take_while(|argument| argument != "--");
    while let Some(argument) = arguments.next() {
        match argument.to_str().and_then(|argument| argument.strip_prefix(FLAG)) {
            Some("") => return arguments.next().map(PathBuf::from),
            Some(rest) if rest.starts_with('=') => return Some(rest[1..].into()),
            _ => {}
        }
    }
    env::var_os(VARIABLE).filter(|path| !path.is_empty()).map(PathBuf::from)
}

fn read(path: &Path, command: &Command) -> anyhow::Result<BTreeMap<OsString, OsString>> {
    let text = std::fs::read_to_string(path)?;
    let text = text.trim_start_matches('\u{feff}');
    // The parser's own report would quote the line, which may hold a password.
    let table: Table = text.parse().map_err(|error: toml::de::Error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        anyhow!("line {}: {}", before.split(|&byte| byte == b'\n').count(), error.message())
    })?;
    let mut variables = BTreeMap::new();
    for (key, value) in table {
        let name = key.to_lowercase().replace('_', "-");
        let text = as_text(&value).with_context(|| format!("{key} must be text, a number, true, false or a list"))?;
        let (variable, value) = match setting(command, &name) {
            Some((flag, variable)) => (variable, checked(flag, text, path).with_context(|| key.clone())?),
            None if name.starts_with(AWS_PREFIX) => (name.replace('-', "_").to_uppercase().into(), text.into()),
            None => {
                bail!("there is no setting {key:?}; settings have the names of the flags in `postern serve --help`")
            }
        };
        ensure!(variables.insert(variable, value).is_none(), "{key} is set twice");
    }
    Ok(variables)
}

fn setting<'a>(command: &'a Command, name: &str) -> Option<(&'a Arg, OsString)> {
    let flag = command.get_arguments().find(|flag| flag.get_long() == Some(name));
    let own = flag.and_then(|flag| Some((flag, flag.get_env().filter(|&variable| variable != VARIABLE)?.to_owned())));
    own.or_else(|| command.get_subcommands().find_map(|command| setting(command, name)))
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => (!text.contains('\0')).then(|| text.clone()),
        Value::Integer(number) => Some(number.to_string()),
        Value::Boolean(truth) => Some(truth.to_string()),
        Value::Array(items) => Some(items.iter().map(as_text).collect::<Option<Vec<_>>>()?.join(",")),
        _ => None,
    }
}

/// A path is taken from the file's own folder, wherever the command is run.
fn checked(flag: &Arg, text: String, file: &Path) -> anyhow::Result<OsString> {
    let value = Arg::new("value").action(ArgAction::Set).value_parser(flag.get_value_parser().clone());
    let trial = Command::new("postern").no_binary_name(true).arg(value.ignore_case(true));
    if let Err(error) = trial.try_get_matches_from(["--", &text]) {
        let choices: Vec<_> = flag.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
        match std::error::Error::source(&error) {
            Some(cause) => bail!("{cause}"),
            None if choices.is_empty() => bail!("it needs a value"),
            None => bail!("it must be one of {}", choices.join(", ")),
        }
    }
    let is_path = flag.get_value_names().is_some_and(|names| names.iter().any(|name| name == "DIR" || name == "FILE"));
    Ok(if is_path { file.parent().unwrap_or(file).join(text).into() } else { text.into() })
}
