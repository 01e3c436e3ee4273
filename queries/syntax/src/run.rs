//! What a test's RUN lines ask for, and which CHECK prefixes its text uses.

mod shell;
#[cfg(test)]
mod tests;

use memchr::memmem;

pub use self::shell::Word;
use crate::Span;
use crate::lines::line_end;

const KEYWORD: &str = "RUN:";

/// One command line, with the lines that continue it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunLine {
    /// From `RUN:` to the end of its last line.
    pub span: Span,
    /// The first program, after any `not` and `env`.
    pub program: String,
    /// Whether `not` stands before llc, or before the first program if there is no llc.
    pub expects_failure: bool,
    /// Whether that is `not --crash`.
    pub crashes: bool,
    /// The first llc of the line.
    pub llc: Option<Llc>,
    /// The prefixes that its FileChecks look for. The default, `CHECK`, has the span of the program.
    pub prefixes: Vec<Word>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Llc {
    /// Whether its input is `%s`, and not a file or a pipe made from it.
    pub reads_this_file: bool,
    pub triple: Option<String>,
    pub march: Option<String>,
    pub cpu: Option<String>,
    /// Every `-mattr`, joined by commas.
    pub attrs: Option<String>,
    pub passes: Vec<Pass>,
    /// Every option, those above included.
    pub options: Vec<Opt>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    pub role: PassRole,
    pub name: String,
    /// The option that names it.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassRole {
    /// `-run-pass` or `-passes`.
    Run,
    StartBefore,
    StartAfter,
    StopBefore,
    StopAfter,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Opt {
    /// Without its dashes.
    pub name: String,
    pub value: Option<String>,
    /// With its value.
    pub span: Span,
}

impl Llc {
    /// The last option of this name.
    pub fn option(&self, name: &str) -> Option<&Opt> {
        self.options.iter().rfind(|option| option.name == name)
    }
}

/// The RUN lines anywhere in `text`, whatever kind of comment holds them.
pub fn run_lines(text: &str) -> Vec<RunLine> {
    let mut lines = Vec::new();
    let mut parts: Vec<Span> = Vec::new();
    for found in memmem::find_iter(text.as_bytes(), KEYWORD) {
        let previous_end =
            parts.last().or(lines.last().map(|line: &RunLine| &line.span)).map_or(0, |span| span.end);
        if found < previous_end as usize {
            continue;
        }
        let start = found + KEYWORD.len();
        let command = text[start..line_end(text, start)].trim_end();
        parts.push(Span::new(start, start + command.strip_suffix('\\').unwrap_or(command).len()));
        if !command.ends_with('\\') {
            lines.push(run_line(text, &parts));
            parts.clear();
        }
    }
    lines.extend((!parts.is_empty()).then(|| run_line(text, &parts)));
    lines
}

/// Whether the test is marked as failing, on all hosts or some.
pub fn is_xfail(text: &str) -> bool {
    memmem::find(text.as_bytes(), b"XFAIL:").is_some()
}

/// The prefix of each comment that reads as a FileCheck directive: `CHECK` of `; CHECK-NEXT: ...`.
/// Notes such as `TODO:` read the same.
pub fn check_prefixes(text: &str) -> impl Iterator<Item = CheckLine> {
    const SUFFIXES: [&str; 7] = ["-NEXT", "-SAME", "-NOT", "-DAG", "-LABEL", "-EMPTY", "-COUNT-"];
    let bytes = text.as_bytes();
    memchr::memchr2_iter(b';', b'#', bytes).filter_map(move |comment| {
        let start =
            comment + 1 + bytes[comment + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        let end = start + bytes[start..].iter().take_while(is_part).count();
        let is_directive = bytes[end..].starts_with(b":") || bytes[end..].starts_with(b"{LITERAL}:");
        let word =
            Some(&text[start..end]).filter(|word| is_directive && word.starts_with(char::is_alphabetic))?;
        let uncounted = word.trim_end_matches(|character: char| character.is_ascii_digit());
        let stem = |suffix: &&str| if suffix.ends_with('-') { uncounted } else { word }.strip_suffix(suffix);
        let prefix = SUFFIXES.iter().find_map(stem).unwrap_or(word);
        Some(CheckLine {
            prefix: Span::new(start, start + prefix.len()),
            has_suffix: prefix.len() < word.len(),
        })
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CheckLine {
    pub prefix: Span,
    /// Whether `-NEXT`, `-LABEL` or the like follows, which no plain note has.
    pub has_suffix: bool,
}

fn run_line(text: &str, parts: &[Span]) -> RunLine {
    let span = Span { start: parts[0].start - KEYWORD.len() as u32, end: parts[parts.len() - 1].end };
    let mut line = RunLine {
        span,
        program: String::new(),
        expects_failure: false,
        crashes: false,
        llc: None,
        prefixes: Vec::new(),
    };
    for (position, command) in shell::commands(text, parts).into_iter().enumerate() {
        let is_wrapper =
            |word: &&Word| matches!(&*word.text, "not" | "--crash" | "env") || word.text.contains('=');
        let (wrappers, words) = command.words.split_at(command.words.iter().take_while(is_wrapper).count());
        let [program, arguments @ ..] = words else { continue };
        let is_first_llc = line.llc.is_none() && is_llc(&program.text);
        if position == 0 {
            line.program.clone_from(&program.text);
        }
        if position == 0 || is_first_llc {
            let count = |name: &str| wrappers.iter().filter(|word| word.text == name).count();
            line.crashes = count("--crash") > 0;
            line.expects_failure = line.crashes || count("not") % 2 == 1;
        }
        if is_first_llc {
            line.llc = Some(llc(arguments, command.input.as_deref()));
        } else if program.text.ends_with("FileCheck") {
            line.prefixes.extend(file_check_prefixes(program.span, arguments));
        }
    }
    line
}

/// `llc`, `llc-22`, `bin/llc` or `%llc_dwarf`.
fn is_llc(program: &str) -> bool {
    let name = program.rsplit('/').next().unwrap_or(program).trim_start_matches('%');
    name.strip_prefix("llc").is_some_and(|rest| rest.is_empty() || rest.starts_with(['-', '_', '.']))
}

fn llc(arguments: &[Word], input: Option<&str>) -> Llc {
    let options = options(arguments);
    let is_this_file =
        |word: &Word| word.text == "%s" && !options.iter().any(|option| option.span.end == word.span.end);
    let reads_this_file = input == Some("%s") || arguments.iter().any(is_this_file);
    let mut llc = Llc { reads_this_file, ..Llc::default() };
    for option in &options {
        let Some(value) = &option.value else { continue };
        let mut add =
            |role, name: &str| llc.passes.push(Pass { role, name: name.to_owned(), span: option.span });
        // In these four, a number after a comma says which instance of the pass is meant.
        let name = value.split(',').next().unwrap_or(value);
        match &*option.name {
            "mtriple" => llc.triple = Some(value.clone()),
            "march" => llc.march = Some(value.clone()),
            "mcpu" => llc.cpu = Some(value.clone()),
            "mattr" => llc.attrs = Some(llc.attrs.map_or(value.clone(), |attrs| attrs + "," + value)),
            "run-pass" | "passes" | "p" => pipeline(value).for_each(|name| add(PassRole::Run, name)),
            "start-before" => add(PassRole::StartBefore, name),
            "start-after" => add(PassRole::StartAfter, name),
            "stop-before" => add(PassRole::StopBefore, name),
            "stop-after" => add(PassRole::StopAfter, name),
            _ => {}
        }
    }
    Llc { options, ..llc }
}

/// The passes of `a,function(machine-function(b<option>))`, without adaptors and options.
fn pipeline(value: &str) -> impl Iterator<Item = &str> {
    let elements =
        value.split(',').filter_map(|element| element.rsplit('(').next()?.split(['<', ')']).next());
    elements.map(str::trim).filter(|name| !name.is_empty())
}

fn file_check_prefixes(program: Span, arguments: &[Word]) -> Vec<Word> {
    let mut prefixes = Vec::new();
    for option in options(arguments).iter().filter(|option| option.name.starts_with("check-prefix")) {
        let names = option.value.iter().flat_map(|value| value.split(','));
        prefixes.extend(names.map(|name| Word { text: name.to_owned(), span: option.span }));
    }
    if prefixes.is_empty() {
        prefixes.push(Word { text: "CHECK".to_owned(), span: program });
    }
    prefixes
}

fn options(arguments: &[Word]) -> Vec<Opt> {
    let mut options = Vec::new();
    let mut words = arguments.iter().peekable();
    while let Some(word) = words.next() {
        let name = word.text.trim_start_matches('-');
        if name.is_empty() || name.len() == word.text.len() {
            continue;
        }
        // llc reads one file, so any other word after an option is that option's value.
        let takes_next = matches!(name, "o" | "mattr" | "input-file");
        let is_value = |next: &&Word| takes_next || !next.text.starts_with(['-', '%']);
        options.push(match name.split_once('=') {
            Some((name, value)) => {
                Opt { name: name.to_owned(), value: Some(value.to_owned()), span: word.span }
            }
            None => {
                let value = words.next_if(is_value);
                let span = value.map_or(word.span, |value| word.span.cover(value.span));
                Opt { name: name.to_owned(), value: value.map(|value| value.text.clone()), span }
            }
        });
    }
    options
}
