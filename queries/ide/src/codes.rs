//! The findings about a file as a whole, and the list of every crate's codes.

use mir_syntax::{Code, Diagnostic, Span};

mir_syntax::codes! {
    /// Two functions of a file have the same name.
    ///
    /// llc reads the first and refuses the second.
    DUPLICATE_FUNCTION = Error "duplicate-function";
    /// llc's verifier said this of the instruction, in the log that is being read.
    BAD_MACHINE_CODE = Error "bad-machine-code";
    /// A part of a pass dump is cut off or cannot be read, so nothing is concluded from it.
    ///
    /// Other output may have landed in the middle of a line, or the dump may be for another back end or
    /// another release of LLVM.
    UNREADABLE_DUMP = Warning "unreadable-dump";
    /// mir-lsp failed on this function.
    ///
    /// This is a fault of mir-lsp and says nothing about the file. The other functions are still checked.
    INTERNAL_ERROR = Error "internal-error";
    /// No back end is known for the file, so only its syntax and its generic opcodes are checked.
    ///
    /// Name the target with `-mtriple` on a RUN line, with `target triple` in the IR module, with
    /// `--triple`, or as `default-target` in `mir-lsp.toml`.
    UNKNOWN_TARGET = Warning "unknown-target";
    /// The file names no target, so the back end was inferred from its opcodes and registers.
    ///
    /// The CPU and its features stay unknown. llc would use the machine's own target for this file.
    INFERRED_TARGET = Hint "inferred-target";
    /// The file is for an LLVM that is not built in, such as trunk, so errors that depend on the release are warnings.
    ///
    /// The back ends of the nearest release stand in, and an instruction that does not fit them gives no facts
    /// and no rewrites. `mir-lsp target import --llvm-config PATH` takes the back ends of your own build. After
    /// that, only errors about keywords, fields, generic types and a back end's own rules stay warnings.
    UNKNOWN_RELEASE = Hint "unknown-release";
    /// A RUN line expects llc to succeed, but llc cannot load the file for that line's target.
    ///
    /// This is reported only where the failure looks intended: the line sends llc's errors to FileCheck, or
    /// the file loads for another line's target or is meant to fail on another line. Write `not llc`.
    RUN_CANNOT_LOAD = Warning "run-cannot-load";
    /// No RUN line gives FileCheck this prefix, so the lines that start with it check nothing.
    UNUSED_CHECK_PREFIX = Warning "unused-check-prefix";
}

pub fn all() -> impl Iterator<Item = &'static Code> {
    [mir_syntax::codes::ALL, mir_machine::codes::ALL, mir_verify::codes::ALL, mir_rewrite::codes::ALL, ALL]
        .into_iter()
        .flatten()
        .copied()
}

/// The code called `name`, or a message that says there is none.
pub fn named(name: &str) -> Result<&'static Code, String> {
    all().find(|code| code.name == name).ok_or_else(|| {
        match mir_syntax::nearest_names(name, all().map(|code| code.name)).first() {
            Some(nearest) => format!("no diagnostic has the code `{name}`; did you mean `{nearest}`?"),
            None => format!("no diagnostic has the code `{name}`; `mir-lsp explain` lists them"),
        }
    })
}

pub(crate) fn failure(span: Span, cause: &str) -> Diagnostic {
    Diagnostic::new(&INTERNAL_ERROR, span, format!("mir-lsp failed here: {cause}"))
}
