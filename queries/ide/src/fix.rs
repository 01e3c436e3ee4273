//! The passes of `mir-lsp fix`, on a whole file that is open or is read once.

use mir_machine::Function;
use mir_rewrite::{Outcome, PASSES, Pass};
use mir_syntax::codes::OTHER_RELEASE;
use mir_syntax::{Severity, TextEdit, apply_edits};

use crate::actions::{certain_fixes, disjoint_edits};
use crate::analysis::contain;
use crate::cleanup::{self, CLEANUPS, Cleanup};
use crate::proposals::MOST_SAMPLED;
use crate::{Analysis, Finding, Located, Settings, Snapshot, batch, line_edits};

const DUMP_REFUSAL: &str =
    "a pass dump is not rewritten; `mir-lsp dump extract` makes a .mir file of a section";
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
        return Err(DUMP_REFUSAL.into());
    }
    batch::ensure_mir(text)?;
    if let Some(cleanup) = Cleanup::named(name) {
        return cleanup::apply(cleanup, text, settings);
    }
    let run = || match Pass::named(name) {
        Some(pass) => rewrite(pass, text, settings),
        None if name == UPGRADE => upgrade(text, settings),
        None => quick_fixes(text, settings),
    };
    contain(run).map_err(|cause| format!("mir-lsp failed in {name}: {cause}"))
}

impl Snapshot {
    /// The name and the summary of each pass that can run on the file's target.
    pub fn passes(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let sampled = || self.functions_in(self.text().lines().span()).take(MOST_SAMPLED);
        let runs = move |pass: &Pass| sampled().any(|at| pass.can_run(&at.function));
        passes().filter(move |(name, _)| self.text().dump().is_none() && Pass::named(name).is_none_or(runs))
    }

    /// The edits of a pass, without those that gain nothing. If errors leave it none, that is an `Err`.
    pub fn run_pass(&self, name: &str) -> Result<Vec<TextEdit>, String> {
        let whole = self.text().lines().span();
        let (edits, left): (Vec<_>, Vec<_>) = match (Pass::named(name), Cleanup::named(name)) {
            _ if self.text().dump().is_some() => return Err(DUMP_REFUSAL.into()),
            (_, Some(cleanup)) => return self.clean_up(cleanup),
            (Some(pass), _) => {
                let poll = || self.poll();
                let each = |at: Located| rewrite_function(pass, at.start, &at, Outcome::offered_edits, &poll);
                together(self.functions_in(whole).map(each))
            }
            (None, None) => {
                let text = self.text().lines().slice(whole);
                let fixed = apply(name, &text, self.settings())?;
                (line_edits(&text, &fixed.text), fixed.left)
            }
        };
        left.into_iter().next().filter(|_| edits.is_empty()).map_or(Ok(edits), Err)
    }
}

/// All that `pass` does to a file, as llc would.
fn rewrite(pass: &Pass, text: &str, settings: &Settings) -> Fixed {
    let each = |start, analysis: &Analysis| rewrite_function(pass, start, analysis, Outcome::edits, &|| {});
    let (edits, left) = together(batch::File::new(text, settings).each_function(each).into_iter());
    Fixed { text: apply_edits(text, &edits), left }
}

/// The edits to the function at `start`, and what is left undone there.
fn rewrite_function(
    pass: &Pass,
    start: u32,
    analysis: &Analysis,
    edits: fn(&Outcome, &Function) -> Vec<TextEdit>,
    poll: &dyn Fn(),
) -> (Vec<TextEdit>, Option<String>) {
    let (function, name) = (&analysis.function, &analysis.function.name);
    let Some(outcome) = analysis.outcome(pass, poll) else {
        let left = format!("`{name}` has errors, so it is not rewritten; `mir-lsp check` shows them");
        return (Vec::new(), Some(left));
    };
    let left = outcome.refusals.iter().any(|refusal| refusal.is_miscompiled).then(|| {
        let pass = pass.name;
        format!(
            "what LLVM would miscompile in `{name}` is left as it is; `mir-lsp check --pass {pass}` says why"
        )
    });
    (edits(&outcome, function).into_iter().map(|edit| edit.shifted(start)).collect(), left)
}

fn together(
    functions: impl Iterator<Item = (Vec<TextEdit>, Option<String>)>,
) -> (Vec<TextEdit>, Vec<String>) {
    let (edits, left): (Vec<_>, Vec<_>) = functions.unzip();
    (edits.into_iter().flatten().collect(), left.into_iter().flatten().collect())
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
            disjoint_edits(fixes.iter()).into_iter().map(|edit| edit.shifted(start)).collect::<Vec<_>>()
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
