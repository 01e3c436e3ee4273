//! Times each command and each LSP request beside `llc-22 -run-pass=none`, which loads and verifies.
//!
//! `cargo bench` uses all the generated inputs and prints Markdown tables. Words after `--` choose some by
//! name, or are paths of `.mir` files or of folders to use instead. `MIR_LSP` names another binary to time.
//! Peak memory is measured by GNU `time`.

#[expect(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/end_to_end/client.rs"]
mod client;
#[path = "../../tests/llvm/compile.rs"]
mod compile;
mod dump;
mod editor;
mod figures;
mod inputs;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use figures::{Column, beside, median, megabytes, milliseconds, print_table, time};

const LLC: &str = "llc-22";
const CHECK: &str = "check --format json";
const TREE: &str = "tree";
const DUMP: &str = "dump";
const COMMANDS: [&str; 6] = [
    "facts --format json",
    "fix --pass detect-dead-lanes",
    "fix --pass known-bits",
    "fix --pass quick-fixes",
    "fix --pass renumber",
    "fix --pass strip-ir",
];

fn main() {
    let program = env::var("MIR_LSP").unwrap_or(env!("CARGO_BIN_EXE_mir-lsp").into());
    let [mut trees, mut dumps, mut commands, mut typing, mut requests] = [const { Vec::new() }; 5];
    for path in chosen_paths() {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        eprintln!("timing {name}");
        if path.is_dir() {
            trees.push((name, measure_tree(&program, &path)));
        } else if path.extension().is_some_and(|it| it == "mirlog") {
            dumps.push((name, dump::measure(&program, &fs::read_to_string(&path).unwrap())));
        } else {
            let tables = [&mut commands, &mut typing, &mut requests];
            for (table, column) in tables.into_iter().zip(measure_file(&program, &path)) {
                table.push((name.clone(), column));
            }
        }
    }
    print_table("A tree of tests", &trees);
    print_table("A pass dump", &dumps);
    print_table("Commands", &commands);
    print_table("Typing", &typing);
    print_table("Requests", &requests);
}

/// Generated inputs are kept for the next run.
fn chosen_paths() -> Vec<PathBuf> {
    let mut words: Vec<_> = env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if words.is_empty() {
        words.extend(inputs::ALL.iter().map(|(name, _)| *name).chain([TREE, DUMP]).map(String::from));
    }
    let kept = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let write = |path: &Path, text: String| fs::write(path, text).unwrap();
    let path_of = |word: String| {
        if let Some((_, generate)) = inputs::ALL.iter().find(|(name, _)| *name == word) {
            let path = kept.join(word + ".mir");
            if !path.exists() {
                write(&path, generate());
            }
            path
        } else if word == DUMP {
            let path = kept.join(word + ".mirlog");
            if !path.exists() {
                write(&path, dump::generate());
            }
            path
        } else if word == TREE {
            let path = kept.join(word);
            if fs::create_dir(&path).is_ok() {
                inputs::test_tree()
                    .zip(0..)
                    .for_each(|(text, n)| write(&path.join(format!("{n}.mir")), text));
            }
            path
        } else {
            // Cargo starts a benchmark in the folder of its package.
            let path = Path::new(&env::var_os("PWD").unwrap_or_default()).join(&word);
            assert!(path.exists(), "`{word}` is neither a generated input nor a path");
            path
        }
    };
    words.into_iter().map(path_of).collect()
}

/// llc loads the files one after another, each for its first target only.
fn measure_tree(program: &str, folder: &Path) -> Column {
    let paths = ignore::Walk::new(folder).map(|entry| entry.unwrap().into_path());
    let files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|it| it == "mir")).collect();
    let load = |path: &PathBuf| {
        let mut llc = command(&[LLC], &loading_arguments(&fs::read_to_string(path).ok()?)?, path);
        Some(time(|| _ = llc.status().unwrap()))
    };
    let llc = files.iter().filter_map(load).sum();
    vec![
        ("files".into(), files.len().to_string()),
        ("llc".into(), milliseconds(llc)),
        ("`check`".into(), beside(time_command(program, CHECK, folder).expect("`check` fails"), llc)),
    ]
}

fn measure_file(program: &str, path: &Path) -> [Column; 3] {
    let text = fs::read_to_string(path).unwrap();
    let loading = loading_arguments(&text).expect("no RUN line gives llc the file");
    let llc = time_command(LLC, &loading, path).expect("llc fails");
    let ours = |arguments| time_command(program, arguments, path);
    let mut commands = vec![
        ("size".into(), format!("{:.2} MB", text.len() as f64 / 1e6)),
        ("llc".into(), milliseconds(llc)),
        ("`check`".into(), beside(ours(CHECK).expect("`check` fails"), llc)),
        ("llc's peak memory".into(), peak_memory(LLC, &loading, path)),
        ("`check`'s peak memory".into(), peak_memory(program, CHECK, path)),
    ];
    commands.extend(COMMANDS.map(|it| (format!("`{it}`"), ours(it).map_or("fails".into(), milliseconds))));
    let [typing, requests] = editor::measure(program, &text, llc);
    [commands, typing, requests]
}

fn loading_arguments(text: &str) -> Option<String> {
    let targets = mir_ide::batch::File::new(text, &mir_ide::Settings::default()).loading_options();
    Some(targets.first()?.join(" ") + " -run-pass=none -o -")
}

fn command(start: &[&str], arguments: &str, path: &Path) -> Command {
    let mut command = Command::new(start[0]);
    command.args(&start[1..]).args(arguments.split_whitespace()).arg(path);
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// `None` if the program could not do its job.
fn time_command(program: &str, arguments: &str, path: &Path) -> Option<Duration> {
    let (mut command, mut works) = (command(&[program], arguments, path), true);
    let taken = median(|_| time(|| works &= matches!(command.status().unwrap().code(), Some(0 | 1))));
    works.then_some(taken)
}

fn peak_memory(program: &str, arguments: &str, path: &Path) -> String {
    let mut timed = command(&["time", "--format=%M", program], arguments, path);
    let messages = timed.stderr(Stdio::piped()).output().expect("cannot run GNU `time`").stderr;
    megabytes(String::from_utf8_lossy(&messages).lines().last().unwrap().parse().unwrap())
}
