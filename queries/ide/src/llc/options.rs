//! Which options of a RUN line may reach llc. The file may be a stranger's.
//!
//! llc runs in an empty folder and no value may be a path, so even an option that is not known here can
//! write nothing that lasts.

use mir_syntax::run::Opt;

/// An option with one of these words in its name loads code, starts a program or names a file.
const FORBIDDEN_WORDS: [&str; 20] = [
    "plugin",
    "exec",
    "view",
    "viewer",
    "dot",
    "file",
    "filename",
    "path",
    "dir",
    "directory",
    "output",
    "out",
    "dump",
    "write",
    "save",
    "trace",
    "channel",
    "prefix",
    "log",
    "model",
];

/// Harmless, whatever their names say.
const EXCEPTIONS: [&str; 4] = ["relocation-model", "code-model", "exception-model", "thread-model"];

/// Input and output are the caller's.
const REPLACED: [&str; 3] = ["o", "x", "filetype"];

const PASS_OPTIONS: [&str; 7] =
    ["run-pass", "passes", "p", "start-before", "start-after", "stop-before", "stop-after"];

/// Spells each option as one argument, and returns those to keep and those to leave out.
pub(crate) fn sift(options: &[Opt]) -> (Vec<String>, Vec<String>) {
    let (mut kept, mut left_out) = (Vec::new(), Vec::new());
    for Opt { name, value, .. } in options.iter().filter(|option| !REPLACED.contains(&&*option.name)) {
        let list = if is_harmless(name, value.as_deref().unwrap_or("")) { &mut kept } else { &mut left_out };
        list.push(value.as_ref().map_or_else(|| format!("-{name}"), |value| format!("-{name}={value}")));
    }
    (kept, left_out)
}

pub(super) fn is_harmless(name: &str, value: &str) -> bool {
    let is_plain =
        |text: &str, others: &str| text.chars().all(|it| it.is_ascii_alphanumeric() || others.contains(it));
    let has_any = |text: &str, words: &[&str]| {
        text.split(|it: char| !it.is_ascii_alphanumeric()).any(|it| words.contains(&it))
    };
    let names_a_file = has_any(name, &FORBIDDEN_WORDS) && !EXCEPTIONS.contains(&name) || name == "load";
    // `-print-changed=dot-cfg` and the passes that draw graphs write files too.
    let draws = has_any(value, &["dot", "view"]) && name != "mattr";
    is_plain(name, "-_") && is_plain(value, "-_+.,=;<>()") && !value.contains("..") && !names_a_file && !draws
}

pub(super) fn selects_passes(argument: &str) -> bool {
    argument[1..].split('=').next().is_some_and(|name| PASS_OPTIONS.contains(&name))
}
