//! The settings of a file: the nearest `mir-lsp.toml`, under the flags or the editor's settings.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use heck::ToKebabCase;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use mir_ide::Settings;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::releases::Surroundings;

pub const FILE_NAME: &str = "mir-lsp.toml";

/// Finds settings, and reads each folder and each `mir-lsp.toml` once.
pub struct Resolver {
    overrides: Value,
    places: HashMap<PathBuf, Place>,
    configs: HashMap<Place, Arc<Config>>,
    outside: Arc<Config>,
}

/// What a folder and those above it hold.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Place {
    settings_file: Option<PathBuf>,
    surroundings: Surroundings,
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
        Ok(Resolver { overrides, places: HashMap::new(), configs: HashMap::new(), outside })
    }

    /// What holds for a text that lies in no folder.
    pub fn outside_projects(&self) -> Arc<Config> {
        self.outside.clone()
    }

    /// What holds for the files of `folder`, which is absolute.
    pub fn for_folder(&mut self, folder: &Path) -> Result<Arc<Config>> {
        let place = self.place(folder);
        if let Some(known) = self.configs.get(&place) {
            return Ok(known.clone());
        }
        let config = Arc::new(self.config(&place)?);
        self.configs.insert(place, config.clone());
        Ok(config)
    }

    /// As `for_folder`, if there were no `mir-lsp.toml`.
    pub fn without_file(&mut self, folder: &Path) -> Result<Arc<Config>> {
        let place = Place { settings_file: None, ..self.place(folder) };
        self.config(&place).map(Arc::new)
    }

    fn place(&mut self, folder: &Path) -> Place {
        if let Some(known) = self.places.get(folder) {
            return known.clone();
        }
        let outer = folder.parent().map(|parent| self.place(parent)).unwrap_or_default();
        let place = Place {
            settings_file: Some(folder.join(FILE_NAME)).filter(|file| file.is_file()).or(outer.settings_file),
            surroundings: outer.surroundings.within(folder),
        };
        self.places.insert(folder.to_owned(), place.clone());
        place
    }

    fn config(&self, place: &Place) -> Result<Config> {
        let overrides = &self.outside.settings;
        let (mut settings, excluded) = match &place.settings_file {
            Some(file) => self.read(file).with_context(|| file.display().to_string())?,
            None => (Settings::clone(overrides), Gitignore::empty()),
        };
        if !settings.names_built_in_release() {
            settings.local_release = place.surroundings.release()?;
        }
        // Only now is it known which back ends there are. The file is not blamed for a flag.
        Settings {
            target: overrides.target.clone(),
            default_target: overrides.default_target.clone(),
            ..settings.release_only()
        }
        .validate_targets()
        .map_err(anyhow::Error::msg)?;
        if let Some(file) = &place.settings_file {
            settings.validate_targets().map_err(|cause| anyhow!("{}: {cause}", file.display()))?;
        }
        Ok(Config { settings: Arc::new(settings), excluded })
    }

    fn read(&self, file: &Path) -> Result<(Settings, Gitignore)> {
        let text = fs::read_to_string(file)?;
        // Only a typed reading of the text knows the line of a wrong key or value.
        toml::from_str::<Settings>(&text).map_err(|error| {
            let before = &text[..error.span().map_or(0, |span| span.start)];
            anyhow!("line {}: {}", before.matches('\n').count() + 1, error.message())
        })?;
        let settings = settings(toml::from_str(&text)?, &self.overrides)?;
        let mut excluded = GitignoreBuilder::new(file.parent().unwrap_or(file));
        for pattern in &settings.exclude {
            excluded.add_line(None, pattern)?;
        }
        Ok((settings, excluded.build()?))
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
                overlay(&mut base[key.to_kebab_case()], value);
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
