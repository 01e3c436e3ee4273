//! What to give the user's own llc and `update_mir_test_checks.py`, and how to read their answers. Nothing
//! here runs a program.

mod checks;
pub(crate) mod options;

use mir_syntax::Span;
use mir_syntax::run::{Llc, RunLine};
use mir_syntax::stream::{self, DocumentKind};
use mir_target::Pass;
use rustc_hash::FxHashMap;

pub use self::checks::CheckUpdate;
use crate::Snapshot;

/// Where a pipeline that would end in assembly stops, so that there is MIR to compare.
const LAST_STOP: &str = "-stop-after=stack-frame-layout";

/// A RUN line that gives llc this file.
#[derive(Debug, PartialEq)]
pub struct Runnable {
    pub span: Span,
    /// Among all the file's RUN lines.
    pub position: usize,
    pub title: String,
    /// Whether FileCheck reads its output.
    pub is_checked: bool,
}

/// The options of two runs of llc, without input and output.
#[derive(Debug, PartialEq)]
pub struct Comparison {
    /// Prints the file as llc reads it.
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The options of the RUN line that could load code or write files.
    pub left_out: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct ChangedFunction {
    pub name: String,
    pub before: String,
    pub after: String,
}

impl Snapshot {
    pub fn runnables(&self) -> Vec<Runnable> {
        let runnable = |(position, (start, run)): (usize, (u32, &RunLine))| {
            let llc = run.llc.as_ref().filter(|llc| llc.reads_this_file)?;
            let passes: Vec<_> =
                llc.passes.iter().map(|pass| &*pass.name).filter(|&name| name != "none").collect();
            let title =
                if passes.is_empty() { "Run llc".into() } else { format!("Run {}", passes.join(", ")) };
            let is_checked = !run.prefixes.is_empty() && !run.expects_failure;
            Some(Runnable { span: run.span.shifted(start), position, title, is_checked })
        };
        self.run_lines().enumerate().filter_map(runnable).collect()
    }

    /// Those of the file's back end first.
    pub fn llc_passes(&self) -> impl Iterator<Item = &'static Pass> {
        self.summary().release.passes(self.summary().backend())
    }

    /// For the RUN line at `position`, or the first that gives llc this file, with its own passes or `pass`.
    pub fn comparison(&self, position: Option<usize>, pass: Option<&str>) -> Result<Comparison, String> {
        let mut lines = self.run_lines().map(|(_, run)| run.llc.as_ref().filter(|llc| llc.reads_this_file));
        let llc = match position {
            Some(position) => {
                Some(lines.nth(position).flatten().ok_or("that RUN line does not give llc this file")?)
            }
            None => lines.flatten().next(),
        };
        let (kept, left_out) = options::sift(llc.map_or(&[], |llc| &llc.options));
        let (selection, mut common): (Vec<_>, Vec<_>) =
            kept.into_iter().partition(|it| options::selects_passes(it));
        common.extend(self.missing_target_options(llc));
        if !common.iter().any(|option| option == "-simplify-mir") {
            common.push("-simplify-mir".into());
        }
        let selection = match pass {
            Some(pass) if options::is_harmless("run-pass", pass) => vec![format!("-run-pass={pass}")],
            Some(pass) => {
                return Err(format!("`{pass}` is not run: it is no plain name, or it writes files"));
            }
            None if llc.is_none() => return Err("no RUN line gives llc this file; choose a pass".into()),
            None if left_out.iter().any(|option| options::selects_passes(option)) => {
                return Err(format!(
                    "this RUN line's pass is not run, since it writes files: {}",
                    left_out.join(" ")
                ));
            }
            None if selection.iter().all(|option| option.starts_with("-start-")) => {
                [selection, vec![LAST_STOP.into()]].concat()
            }
            None => selection,
        };
        let before = [&common[..], &["-run-pass=none".into()]].concat();
        Ok(Comparison { before, after: [common, selection].concat(), left_out })
    }

    /// llc would take the host for a target that only we know.
    fn missing_target_options(&self, llc: Option<&Llc>) -> Vec<String> {
        let is_named = llc.is_some_and(|llc| llc.triple.is_some() || llc.march.is_some());
        if is_named || self.module().is_some_and(|(_, module)| module.triple().is_some()) {
            return Vec::new();
        }
        let is_missing = |name| llc.is_none_or(|llc| llc.option(name).is_none());
        let known = self.summary().targets[0].target.choosing_options();
        let missing = known.filter(|(name, value)| is_missing(name) && options::is_harmless(name, value));
        missing.map(|(name, value)| format!("-{name}={value}")).collect()
    }

    /// Each with the offset of its document.
    fn run_lines(&self) -> impl Iterator<Item = (u32, &RunLine)> {
        self.parts().into_iter().flat_map(|part| part.outline.runs.iter().map(move |run| (part.start, run)))
    }
}

/// The functions that differ between two outputs of llc; one that is missing from either is empty there.
pub fn changed_functions(before: &str, after: &str) -> Vec<ChangedFunction> {
    let [before, after] = [before, after].map(functions);
    let [old, new] = [&before, &after]
        .map(|all| all.iter().map(|(name, text)| (name, *text)).collect::<FxHashMap<_, _>>());
    let names =
        before.iter().chain(after.iter().filter(|(name, _)| !old.contains_key(name))).map(|(name, _)| name);
    let changed = names.filter(|name| old.get(name) != new.get(name)).map(|name| {
        let [before, after] =
            [&old, &new].map(|texts| texts.get(name).copied().unwrap_or_default().to_owned());
        ChangedFunction { name: name.clone(), before, after }
    });
    changed.collect()
}

/// The same, after all that lies outside the functions if that differs.
pub fn changed_parts(before: &str, after: &str) -> Vec<ChangedFunction> {
    let [old, new] = [before, after].map(|text| {
        let others = stream::documents(text).filter(|document| document.kind != DocumentKind::Function);
        others.map(|document| &text[document.span]).collect::<String>()
    });
    let outside = (old != new).then(|| ChangedFunction {
        name: "outside the functions".into(),
        before: old,
        after: new,
    });
    outside.into_iter().chain(changed_functions(before, after)).collect()
}

fn functions(text: &str) -> Vec<(String, &str)> {
    let documents = stream::documents(text).filter(|document| document.kind == DocumentKind::Function);
    documents
        .filter_map(|it| Some((stream::function_name(&text[it.span])?.0.into_owned(), &text[it.span])))
        .collect()
}
