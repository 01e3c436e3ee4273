//! What to say when the LLVM in use may not be the user's.

use mir_machine::{Context, Function, Signature, codes as resolving};
use mir_syntax::codes::{INVALID_VALUE, OTHER_RELEASE, SYNTAX, UNKNOWN_KEY};
use mir_syntax::stream::DocumentKind;
use mir_syntax::{Code, Diagnostic, Severity};
use mir_target::{Basis, Release};
use mir_verify::codes::{OPERAND_CLASS, OPERAND_COUNT};

use crate::analysis::check;
use crate::outline::Part;
use crate::report::TargetSet;
use crate::{Summary, codes};

/// The errors that mean the same in any LLVM.
const TIMELESS: [&str; 12] = [
    "duplicate-function",
    "duplicate-key",
    "hash-comment",
    "internal-error",
    "invalid-ir",
    "invalid-phi",
    "missing-class",
    "not-mir",
    "redefinition",
    "syntax",
    "undefined-reference",
    "yaml",
];

/// The errors that rest on what changes often and what no import can tell.
const BEYOND_PACKS: [&str; 5] =
    ["generic-type", "invalid-value", "other-release", "target-rule", "unknown-key"];

/// In bytes. A larger function is checked for another release only if its first error points there.
const LARGEST_TRIED_BLINDLY: usize = 32 << 10;

/// Whether the user's LLVM, of which we know only a part, may well not report this. `written` is the text at it.
pub(crate) fn is_doubtful(finding: &Diagnostic, written: &str, release: Release) -> bool {
    let code = finding.code;
    // It may be a keyword that we have not heard of.
    let is_strange_word =
        || code == &SYNTAX && written.trim_start_matches('!').starts_with(char::is_alphabetic);
    code.severity == Severity::Error
        && match release.basis() {
            Basis::StandIn => !TIMELESS.contains(&code.name) || is_strange_word(),
            _ => release.is_import_of_trunk() && (BEYOND_PACKS.contains(&code.name) || is_strange_word()),
        }
}

/// The one note that explains a file's doubtful errors, at the first of them.
pub(crate) fn doubt_note(first: &Diagnostic, release: Release) -> Diagnostic {
    let (major, version) = (release.major(), release.version());
    let message = match release.basis() {
        Basis::StandIn => format!(
            "this file is for LLVM {major} but is checked with the back ends of {version}, so errors that depend \
             on the release are warnings; `mir-lsp target import --llvm-config PATH` takes those of your own build"
        ),
        _ => format!(
            "LLVM {version} may have syntax and rules that mir-lsp lacks, so errors about those are warnings"
        ),
    };
    Diagnostic::new(&codes::UNKNOWN_RELEASE, first.span, message)
}

/// What the IR module has that the release does not read.
pub(crate) fn check_module(parts: &[Part], summary: &Summary) -> Vec<Diagnostic> {
    let part = parts.iter().find(|part| part.outline.kind == DocumentKind::Module);
    let Some((part, module)) = part.zip(summary.module.as_deref()) else { return Vec::new() };
    mir_syntax::releases::check_module(module, summary.release.major())
        .map(|it| it.shifted(part.start))
        .collect()
}

/// Where the user has not fixed the release, tells a function's errors of another one in which it has none.
/// `function` is for the first target.
pub(crate) fn name_fitting_release(
    found: &mut [(Diagnostic, TargetSet)],
    function: &Function,
    summary: &Summary,
    poll: &dyn Fn(),
) {
    let is_error = |diagnostic: &Diagnostic| diagnostic.code.severity == Severity::Error;
    let errors = || found.iter().filter(|(diagnostic, _)| is_error(diagnostic));
    let Some((first, targets)) = errors().next() else { return };
    if !summary.release_is_a_guess
        || summary.targets.iter().all(|choice| choice.expects_failure)
        || errors().any(|(error, _)| TIMELESS.contains(&error.code.name))
    {
        return;
    }
    let is_worth_trying = |&release: &Release| {
        let differs = (targets & 1 == 1).then(|| differs_at(first, function, release)).flatten();
        differs.unwrap_or(function.text.len() <= LARGEST_TRIED_BLINDLY)
    };
    let fits = |&release: &Release| {
        summary.targets.iter().all(|choice| {
            poll();
            let has_backend = |release: Release| release.backend_for(&choice.target.triple).is_some();
            let context = Context { release, ..summary.context(choice) };
            has_backend(release) == has_backend(summary.release)
                && !check(&Function::new(function.text.clone(), &context)).iter().any(is_error)
        })
    };
    let others = Release::all_built_in().filter(|&other| other != summary.release);
    let Some(major) = others.filter(is_worth_trying).find(fits).map(Release::major) else { return };
    let advice = format!(
        " (the function is right for LLVM {major}, which `--llvm {major}` or the `llvm` setting chooses)"
    );
    found.iter_mut().filter(|(it, _)| is_error(it)).for_each(|(error, _)| error.message += &advice);
}

/// Whether `other` differs in what `error` is about, if a look-up can tell. That spares most slips a second check.
fn differs_at(error: &Diagnostic, function: &Function, other: Release) -> Option<bool> {
    let is = |codes: &[&Code]| codes.contains(&error.code);
    if is(&[&OTHER_RELEASE, &UNKNOWN_KEY, &INVALID_VALUE]) {
        return Some(true);
    }
    let name = function.text[error.span].trim_start_matches('$');
    let there = || function.subtarget_in(other);
    if is(&[&resolving::UNKNOWN_OPCODE]) {
        Some(there().opcode(name).is_some())
    } else if is(&[&resolving::UNKNOWN_REGISTER]) {
        Some(there().register(name).is_some())
    } else if is(&[&resolving::UNKNOWN_CLASS]) {
        Some(there().class(name).is_some() || there().bank(name).is_some())
    } else if is(&[&resolving::MISSING_IMPLICIT_OPERAND, &OPERAND_COUNT, &OPERAND_CLASS]) {
        let (desc, there) = (function.instruction_at(error.span.start)?.desc()?, there());
        let Some(opcode) = there.opcode(desc.name()) else { return Some(false) };
        let has_changed =
            Signature::new(there, there.desc(opcode)) != Signature::new(function.subtarget, desc);
        // A class may keep its name and change its registers.
        (has_changed || !is(&[&OPERAND_CLASS])).then_some(has_changed)
    } else {
        None
    }
}
