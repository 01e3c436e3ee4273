//! The target and the LLVM version that a file is read with, and what they could be changed to.

use mir_target::{Backend, Release};
use serde::Serialize;

use crate::settings::TRUNK;
use crate::{Origin, Snapshot};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// The one that hovers and rewrites are for; `None` if no back end takes it.
    pub target: Option<TargetStatus>,
    /// How many more the RUN lines name.
    pub other_targets: usize,
    /// Such as `22.1.8`, `22.1.8 (imported)` or `23 (with the back ends of 22.1.8)`.
    pub llvm: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TargetStatus {
    pub backend: &'static str,
    pub triple: String,
    pub cpu: String,
    pub attrs: String,
    /// Completes "from ...".
    pub origin: &'static str,
    /// Whether the `default-target` setting would decide it.
    pub is_fallback: bool,
}

/// Values for the settings of the same names.
#[derive(Debug, Serialize)]
pub struct TargetChoices {
    pub triples: Vec<&'static str>,
    /// Those of the file's back end.
    pub cpus: Vec<&'static str>,
    pub llvm: Vec<String>,
}

impl Snapshot {
    pub fn status(&self) -> Status {
        let summary = self.summary();
        let first = &summary.targets[0];
        let target = self.summary().backend().map(|backend| TargetStatus {
            backend: backend.name(),
            triple: first.target.triple.clone(),
            cpu: first.target.cpu.clone(),
            attrs: first.target.features.clone(),
            origin: match first.origin {
                Origin::Settings => "the settings",
                Origin::RunLine => "a RUN line",
                Origin::Module => "the IR module",
                Origin::Default => "the default target",
                Origin::Inferred | Origin::Nowhere => "the opcodes",
            },
            is_fallback: matches!(first.origin, Origin::Default | Origin::Inferred),
        });
        Status { target, other_targets: summary.targets.len() - 1, llvm: summary.release.to_string() }
    }

    /// Apart from the status because it unpacks every back end.
    pub fn target_choices(&self) -> TargetChoices {
        TargetChoices {
            triples: self.summary().release.backends().flat_map(Backend::archs).collect(),
            cpus: self.summary().backend().into_iter().flat_map(Backend::cpus).collect(),
            llvm: [TRUNK.into()]
                .into_iter()
                .chain(Release::MAJORS.iter().rev().map(u32::to_string))
                .collect(),
        }
    }
}
