//! The settings of a file: the nearest `mir-lsp.toml`, under the flags or the editor's settings.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use mir_ide::Settings;
use serde::Deserialize;
use serde_json::{Value, json};

pub const FILE_NAME: &str = "mir-lsp.toml";

/// Finds settings, and reads each folder and each `mir-lsp.toml` once.
pub struct Resolver {
    overrides: Value,
    by_folder: HashMap<PathBuf, Arc<Config>>,
    outside: Arc<Config>,
}

pub struct Config {
    pub settings: Arc<Settings>,
    excluded: Gitignore,
}

impl Resolver {
    /// `overrides` has the keys of `mir-lsp.toml`, also in camel case. Null and "" set nothing.
    pub fn new(overrides: Value) -> Result<Resolver> {
        let settings = Arc::new(settings(json!({}), &overrides)?);
        let outside = Arc::new(Config { settings, excluded: Gitignore::empty() });
        Ok(Resolver { overrides, by_folder: HashMap::new(), outside })
    }

    /// What holds where there is no `mir-lsp.toml`.
    pub fn outside_projects(&self) -> Arc<Config> {
        self.outside.clone()
    }

    /// What holds for the files of `folder`, which is absolute.
    pub fn for_folder(&mut self, folder: &Path) -> Result<Arc<Config>> {
        if let Some(known) = self.by_folder.get(folder) {
            return Ok(known.clone());
        }
        let file = folder.join(FILE_NAME);
        let config = if file.is_file() {
            Arc::new(self.read(&file, folder).with_context(|| file.display().to_string())?)
        } else if let Some(parent) = folder.parent() {
            self.for_folder(parent)?
        } else {
            self.outside_projects()
        };
        self.by_folder.insert(folder.to_owned(), config.clone());
        Ok(config)
    }

    fn read(&self, file: &Path, folder: &Path) -> Result<Config> {
        let text = fs::read_to_string(file)?;
        // Only a typed reading of the text knows the line of a wrong key or value.
        toml::from_str::<Settings>(&text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        let settings = Arc::new(settings(toml::from_str(&text)?, &self.overrides)?);
        let mut excluded = GitignoreBuilder::new(folder);
        for pattern in &settings.exclude {
            excluded.add_line(None, pattern)?;
        }
        Ok(Config { settings, excluded: excluded.build()? })
    }
}

impl Config {
    /// Whether `exclude` names `file`, which lies in a folder that this holds for.
    pub fn excludes(&self, file: &Path) -> bool {
        self.excluded.matched_path_or_any_parents(file, false).is_ignore()
    }
}

fn settings(mut base: Value, overrides: &Value) -> Result<Settings> {
    overlay(&mut base, overrides);
    let settings = Settings::deserialize(base)?;
    settings.validate().map_err(anyhow::Error::msg)?;
    Ok(settings)
}

fn overlay(base: &mut Value, overrides: &Value) {
    match overrides {
        Value::Null => {}
        Value::Object(entries) => {
            for (key, value) in entries.iter().filter(|(_, value)| is_set(value)) {
                if !base.is_object() {
                    *base = json!({});
                }
                overlay(&mut base[kebab_case(key)], value);
            }
        }
        _ => *base = overrides.clone(),
    }
}

/// Editors send every setting, and an empty value for those that the user left alone.
fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => entries.values().any(is_set),
        Value::Bool(_) | Value::Number(_) => true,
    }
}

fn kebab_case(key: &str) -> String {
    let mut kebab = String::new();
    for letter in key.chars() {
        if letter.is_ascii_uppercase() {
            kebab.push('-');
        }
        kebab.push(letter.to_ascii_lowercase());
    }
    kebab
}
