//! The RUN line, for the pass that ran next.

use mir_machine::Target;
use mir_syntax::dump::Banner;
use mir_target::Backend;

use super::{Dump, Notes};

/// Passes that print under a name which `-run-pass` does not take, and that change nothing.
const UNREGISTERED: [&str; 1] = ["regallocscoringpass"];

pub(super) fn write(target: &Target, pass: &str) -> String {
    // These come from the dump's text, and lit hands the line to a shell.
    let is_plain = |character: &char| character.is_ascii_alphanumeric() || "-_.,+".contains(*character);
    let options = target.choosing_options().chain([("run-pass", pass)]);
    let options = options
        .map(|(name, value)| format!(" -{name}={}", value.chars().filter(is_plain).collect::<String>()));
    format!("# RUN: llc{} -o - %s\n", options.collect::<String>())
}

impl Dump {
    /// As `-run-pass` names it; `none` if the dump does not tell.
    pub(super) fn next_pass(&self, section: usize, backend: Backend, notes: &mut Notes) -> &str {
        let own = &self.sections[section];
        let later = self.sections[section + usize::from(!own.banner.is_before)..].iter();
        let mut banners = later.filter(|it| it.function == own.function).map(|it| &it.banner);
        let Some(next) = banners.find(|it| !it.title.is_empty() && !UNREGISTERED.contains(&it.pass())) else {
            notes.insert("the dump does not show the next pass".into());
            return "none";
        };
        name_of(next, backend).unwrap_or_else(|| {
            notes.insert(format!("the dump does not show the `-run-pass` name of `{}`", next.title));
            "none"
        })
    }
}

fn name_of(banner: &Banner, backend: Backend) -> Option<&str> {
    // The new pass manager prints a class, such as `MachineCSEPass` for `machine-cse`.
    let class = banner.title.strip_suffix("Pass").unwrap_or(&banner.title);
    let mut known = backend.release().passes(Some(backend));
    banner.id.as_deref().or_else(|| {
        let pass = known
            .find(|it| *it.title == *banner.title || it.name.replace('-', "").eq_ignore_ascii_case(class));
        Some(&pass?.name)
    })
}
