//! What the user has chosen, in the form of `mir-lsp.toml`. A new setting is a field here.

use std::collections::BTreeMap;

use mir_syntax::{Code, Severity};
use mir_target::Release;
use serde::{Deserialize, Deserializer};

use crate::{codes, fix};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The LLVM release to follow; the newest if there is none.
    #[serde(deserialize_with = "number_or_text")]
    pub llvm: Option<String>,
    /// Wins over what a file says.
    pub target: TargetSettings,
    /// For a file that names no target.
    pub default_target: TargetSettings,
    /// By code.
    pub levels: BTreeMap<String, Level>,
    /// Passes whose proposals and warnings are reported even where no RUN line names them.
    pub passes: Vec<String>,
    /// Paths that the command line leaves out, as patterns of `.gitignore`.
    pub exclude: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TargetSettings {
    pub triple: Option<String>,
    pub cpu: Option<String>,
    pub attrs: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Hint,
    Warning,
    Error,
}

impl Settings {
    /// Says which value names something that does not exist.
    pub fn validate(&self) -> Result<(), String> {
        let release = self.release()?;
        self.target.validate(release)?;
        self.default_target.validate(release)?;
        self.passes.iter().try_for_each(|name| fix::check_name(name))?;
        self.levels.keys().try_for_each(|name| codes::named(name).map(drop))
    }

    pub(crate) fn release(&self) -> Result<Release, String> {
        let Some(version) = &self.llvm else { return Ok(Release::newest()) };
        let major = version.split('.').next().and_then(|major| major.parse().ok());
        major.and_then(Release::built_in).ok_or_else(|| {
            let known = Release::MAJORS.map(|major| major.to_string()).join(", ");
            format!("LLVM `{version}` is not known; the built-in releases are {known}")
        })
    }

    /// `None` if the code is switched off.
    pub(crate) fn severity(&self, code: &Code) -> Option<Severity> {
        match self.levels.get(code.name) {
            None => Some(code.severity),
            Some(Level::Off) => None,
            Some(Level::Hint) => Some(Severity::Hint),
            Some(Level::Warning) => Some(Severity::Warning),
            Some(Level::Error) => Some(Severity::Error),
        }
    }
}

impl TargetSettings {
    fn validate(&self, release: Release) -> Result<(), String> {
        let Some(triple) = &self.triple else { return Ok(()) };
        let unknown = || format!("no back end of LLVM {} takes the triple `{triple}`", release.major());
        let backend = release.backend_for(triple).ok_or_else(unknown)?;
        match &self.cpu {
            Some(cpu) if cpu != "generic" && backend.cpus().all(|known| known != cpu) => {
                Err(format!("{} has no CPU `{cpu}`", backend.name()))
            }
            _ => Ok(()),
        }
    }
}

fn number_or_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected an LLVM version, such as 22")]
    enum Written {
        Number(u32),
        Text(String),
    }
    Ok(Some(match Written::deserialize(deserializer)? {
        Written::Number(number) => number.to_string(),
        Written::Text(text) => text,
    }))
}
