//! What the user has chosen, in the form of `mir-lsp.toml`. A new setting is a field here.

use std::collections::BTreeMap;

use mir_syntax::{Code, Severity};
use mir_target::{Backend, Basis, Release};
use serde::{Deserialize, Deserializer};

use crate::{codes, fix};

pub(crate) const TRUNK: &str = "trunk";
/// A number further past the newest pack is taken for a slip.
const MOST_RELEASES_AHEAD: u32 = 10;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The LLVM release to follow, or `trunk`.
    #[serde(deserialize_with = "number_or_text")]
    pub llvm: Option<String>,
    /// That of an imported pack or of the enclosing checkout. It holds unless `llvm` names another.
    #[serde(skip)]
    pub local_release: Option<Release>,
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
    pub inlay_hints: InlaySettings,
}

/// Which kinds of inlay hint are shown.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct InlaySettings {
    pub facts: bool,
    pub operand_names: bool,
    pub immediates: bool,
    pub rewrites: bool,
}

impl Default for InlaySettings {
    fn default() -> InlaySettings {
        InlaySettings { facts: true, operand_names: true, immediates: true, rewrites: true }
    }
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
    /// Says which value names something that exists in no LLVM.
    pub fn validate(&self) -> Result<(), String> {
        self.chosen_major()?;
        self.passes.iter().try_for_each(|name| fix::check_name(name))?;
        self.levels.keys().try_for_each(|name| codes::named(name).map(drop))
    }

    /// Says which triple, CPU or feature the release lacks.
    pub fn validate_targets(&self) -> Result<(), String> {
        self.target.validate(self.release())?;
        self.default_target.validate(self.release())
    }

    pub fn release(&self) -> Release {
        let Ok(Some(major)) = self.chosen_major() else {
            return self.local_release.unwrap_or_else(Release::newest);
        };
        let is_meant = |local: &Release| local.major() == major || self.is_trunk() && local.major() > major;
        Release::built_in(major)
            .or(self.local_release.filter(is_meant))
            .unwrap_or_else(|| Release::stand_in(major))
    }

    /// The same release, and nothing else: what llc goes by.
    pub fn release_only(&self) -> Settings {
        Settings { llvm: self.llvm.clone(), local_release: self.local_release, ..Settings::default() }
    }

    /// Whether `llvm` names a built-in release, so that `local_release` does not matter.
    pub fn names_built_in_release(&self) -> bool {
        matches!(self.chosen_major(), Ok(Some(major)) if Release::MAJORS.contains(&major))
    }

    fn is_trunk(&self) -> bool {
        self.llvm.as_deref() == Some(TRUNK)
    }

    fn chosen_major(&self) -> Result<Option<u32>, String> {
        let Some(version) = &self.llvm else { return Ok(None) };
        let [oldest, .., newest] = Release::MAJORS;
        let written = version.split('.').next().and_then(|major| major.parse().ok());
        let major = if self.is_trunk() { Some(newest + 1) } else { written };
        major.filter(|major| (oldest..=newest + MOST_RELEASES_AHEAD).contains(major)).map(Some).ok_or_else(|| {
            format!("LLVM `{version}` is not known; {oldest} to {newest} are built in, and `{TRUNK}` reads later ones")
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
        let named = self.triple.as_ref().map(|triple| {
            let unknown = || format!("no back end of LLVM {} takes the triple `{triple}`", release.major());
            release.backend_for(triple).ok_or_else(unknown)
        });
        let named = named.transpose()?;
        // Without a triple, each file brings its own back end. An LLVM that has no pack may have any name.
        let require = |what: &str, name: &str, has: &dyn Fn(Backend) -> bool| match named {
            _ if release.basis() == Basis::StandIn => Ok(()),
            Some(backend) if !has(backend) => Err(format!("{} has no {what} `{name}`", backend.name())),
            None if !release.backends().any(has) => Err(format!("no back end has the {what} `{name}`")),
            _ => Ok(()),
        };
        if let Some(cpu) = self.cpu.as_deref().filter(|&cpu| cpu != "generic") {
            require("CPU", cpu, &|backend| backend.cpus().any(|known| known == cpu))?;
        }
        let switches = self.attrs.iter().flat_map(|attrs| attrs.split(','));
        let mut features = switches.map(|it| it.trim_start_matches(['+', '-'])).filter(|it| !it.is_empty());
        features.try_for_each(|name| {
            require("feature", name, &|backend| backend.features().iter().any(|known| known.name == name))
        })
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
