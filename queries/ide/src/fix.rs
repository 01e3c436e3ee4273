//! The passes of `mir-lsp fix`, each from a file's text to a new one.

use mir_rewrite::{PASSES, Pass};
use mir_syntax::codes::OTHER_RELEASE;
use mir_syntax::{Severity, TextEdit, apply_edits};

use crate::actions::{certain_fixes, disjoint_edits};
use crate::analysis::contain;
use crate::cleanup::{self, CLEANUPS, Cleanup};
use crate::{Finding, Settings, batch, proposals};

const QUICK_FIXES: &str = "quick-fixes";
const UPGRADE: &str = "upgrade";
/// One fix can uncover the next, as a mended opcode does its missing operands.
const MOST_ROUNDS: usize = 10;

pub struct Fixed {
    pub text: String,
    /// What errors kept the pass from doing, in sentences for the user.
    pub left: Vec<String>,
}

/// The name and the summary of each pass.
pub fn passes() -> impl Iterator<Item = (&'static str, &'static str)> {
    let cleanups = CLEANUPS.iter().map(|cleanup| (cleanup.name, cleanup.title));
    let rewrites = PASSES.iter().map(|pass| (pass.name, pass.summary));
    rewrites
        .chain([(QUICK_FIXES, "Applies the fixes of diagnostics where nothing else can be meant")])
        .chain([(UPGRADE, "Carries a file over the mechanical differences between LLVM's releases")])
        .chain(cleanups)
}

/// An error unless `name` is one of the [`passes`].
pub fn check_name(name: &str) -> Result<(), String> {
    let names = || passes().map(|(name, _)| name);
    match mir_syntax::nearest_names(name, names()).first() {
        _ if names().any(|known| known == name) => Ok(()),
        Some(nearest) => Err(format!("there is no pass `{name}`; did you mean `{nearest}`?")),
        None => Err(format!("there is no pass `{name}`; `mir-lsp fix --list` names them")),
    }
}

pub fn apply(name: &str, text: &str, settings: &Settings) -> Result<Fixed, String> {
    check_name(name)?;
    if crate::dump::is_dump(text) {
        return Err(
            "a pass dump is not rewritten; `mir-lsp dump extract` makes a .mir file of a section".into()
        );
    }
    if let Some(cleanup) = Cleanup::named(name) {
        return cleanup::apply(cleanup, text, settings);
    }
    let run = || match Pass::named(name) {
        Some(pass) => proposals::fix(pass, text, settings),
        None if name == UPGRADE => upgrade(text, settings),
        None => quick_fixes(text, settings),
    };
    contain(run).map_err(|cause| format!("mir-lsp failed in {name}: {cause}"))
}

fn quick_fixes(text: &str, settings: &Settings) -> Fixed {
    let left = "errors are left that have no certain fix; `mir-lsp check` shows them";
    in_rounds(text, settings, left, |_, findings| certain_fixes(findings))
}

/// Also for a test that means to fail, which would otherwise fail for the wrong reason.
fn upgrade(text: &str, settings: &Settings) -> Fixed {
    let left = "errors are left that no mechanical change mends; `mir-lsp check` shows them";
    in_rounds(text, settings, left, |text, findings| {
        let of_each = batch::File::new(text, settings).each_function(|start, analysis| {
            let findings = analysis.diagnostics().iter();
            let fixes: Vec<_> =
                findings.filter_map(|it| mir_rewrite::upgrade::fix(&analysis.function, it)).collect();
            let mut edits = disjoint_edits(fixes.iter());
            edits.iter_mut().for_each(|edit| edit.span = edit.span.shifted(start));
            edits
        });
        let is_of_module = |it: &&Finding| it.function.is_none() && it.diagnostic.code == &OTHER_RELEASE;
        let of_module = findings.iter().filter(is_of_module).flat_map(|it| &it.diagnostic.fixes);
        [disjoint_edits(of_module), of_each.concat()].concat()
    })
}

fn in_rounds(
    text: &str,
    settings: &Settings,
    left: &str,
    round: impl Fn(&str, &[Finding]) -> Vec<TextEdit>,
) -> Fixed {
    let mut text = text.to_owned();
    let mut findings = batch::check(&text, settings);
    for _ in 0..MOST_ROUNDS {
        let edits = round(&text, &findings);
        if edits.is_empty() {
            break;
        }
        text = apply_edits(&text, &edits);
        findings = batch::check(&text, settings);
    }
    let is_left = findings.iter().any(|finding| finding.severity == Severity::Error && !finding.expected);
    Fixed { text, left: Vec::from_iter(is_left.then(|| left.into())) }
}
