//! `mir-lsp conformance`: do `check` and a given llc refuse the same files?

mod slips;
mod tally;
mod verdict;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use mir_ide::{Lines, batch};
use mir_syntax::Severity;

use self::tally::{Case, Tally};
use self::verdict::{Judge, Verdict};
use super::inputs::{Input, TargetFlags};
use super::{status, terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Tests, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The llc to compare with; mir-lsp follows its release
    #[arg(long, value_name = "PROGRAM")]
    llc: PathBuf,
    /// Compare on this many copies of the tests instead, each with one typing slip
    #[arg(long, value_name = "COUNT")]
    slips: Option<usize>,
    /// Chooses the slips
    #[arg(long, default_value_t = 1, requires = "slips")]
    seed: u64,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let judge = Judge::new(&arguments.llc)?;
    let inputs = TargetFlags::for_release(judge.version()?).inputs(&arguments.paths, &[])?;
    ensure!(!inputs.files.is_empty() || !inputs.errors.is_empty(), "every file is excluded");
    let mut random = fastrand::Rng::with_seed(arguments.seed);
    let jobs: Vec<(&Input, Option<u64>)> = match arguments.slips {
        None => inputs.files.iter().map(|input| (input, None)).collect(),
        Some(count) => {
            (0..count).filter_map(|_| Some((random.choice(&inputs.files)?, Some(random.u64(..))))).collect()
        }
    };
    let cases = terminal::with_progress(&jobs, |&(input, slip)| compare(&judge, input, slip));

    let (mut tally, mut errors) = (Tally::default(), inputs.errors);
    for case in cases {
        case.map_or_else(|error| errors.push(error), |case| tally.add(case));
    }
    terminal::print(|out| tally.write(out))?;
    errors.iter().for_each(terminal::complain);
    Ok(status(&errors, tally.has_disagreement()))
}

fn compare(judge: &Judge, input: &Input, slip: Option<u64>) -> Result<Case> {
    let (mut text, mut name) = (input.read()?, input.name());
    let settings = input.settings.release_only();
    let ask_llc = |text: &str| judge.verdict(text, &batch::File::new(text, &settings).loading_options());
    let mut verdict = ask_llc(&text).with_context(|| input.name())?;
    let mut slipped_line = None;
    if let Some(seed) = slip {
        match slips::make(&text, seed).filter(|_| verdict == Verdict::Loads) {
            Some(slip) => {
                name += &format!(" with line {} as `{}`", slip.line, slip.typed.trim());
                (text, slipped_line) = (slip.text, Some(slip.line));
                verdict = ask_llc(&text).with_context(|| input.name())?;
            }
            None => verdict = Verdict::Unjudged,
        }
    }
    let lines = Lines::new(&text);
    let errors =
        batch::check(&text, &settings).into_iter().filter(|finding| finding.severity == Severity::Error);
    let errors = errors.map(|it| (lines.line(it.diagnostic.span.start) + 1, it.diagnostic.message)).collect();
    Ok(Case { name, verdict, errors, slipped_line })
}
