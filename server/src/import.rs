//! Makes a pack of the user's own LLVM: compiles the extractor against it and reads what that prints.

mod tablegen;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use mir_target::Release;
use mir_target::pack::{Compression, EXTRACTOR, Writer};

use self::tablegen::Source;

/// Of what a failed program said, in lines.
const LONGEST_COMPLAINT: usize = 15;

pub struct Import<'a> {
    pub llvm_config: &'a Path,
    pub compiler: &'a Path,
    pub source: Option<&'a Path>,
    pub compression: Compression,
}

impl Import<'_> {
    /// The pack's bytes. `progress` is told of each step as it starts.
    pub fn run(&self, progress: impl Fn(&str)) -> Result<Vec<u8>> {
        let version = self.version()?;
        let source = self.source.map(|folder| Source::new(folder, &self.folder("--bindir")?)).transpose()?;
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        progress(&format!("Compiling the extractor against LLVM {version}"));
        let extractor = self.compile(scratch.path())?;
        let pack = read_output(&mut Command::new(extractor), |output| {
            let mut lines = output.lines();
            let mut line = || anyhow::Ok(lines.next().context("the extractor stopped early")??);
            let mut writer = Writer::new(&line()?, self.compression)?;
            let backends = writer.backends().to_vec();
            for (position, name) in backends.iter().enumerate() {
                let description =
                    source.as_ref().and_then(|source| Some((source, source.description(name)?)));
                let without =
                    if source.is_some() && description.is_none() { " (no .td file found)" } else { "" };
                progress(&format!("[{}/{}] {name}{without}", position + 1, backends.len()));
                let records = description.map(|(source, file)| source.records(&file)).transpose()?;
                writer.add_backend(&line()?, records.as_ref())?;
            }
            writer.finish().context("this LLVM has no back end")
        });
        pack.with_context(|| format!("cannot extract the back ends of LLVM {version}"))
    }

    fn version(&self) -> Result<String> {
        let (name, oldest) = (self.llvm_config.display(), Release::MAJORS[0]);
        let version = self.ask(&["--version"])?;
        let major = version.split_once('.').and_then(|(major, _)| major.parse::<u32>().ok());
        let major =
            major.with_context(|| format!("{name} is no llvm-config: its `--version` gives no version"))?;
        ensure!(major >= oldest, "{name} is of LLVM {version}, and the import needs {oldest} or later");
        Ok(version)
    }

    fn compile(&self, folder: &Path) -> Result<PathBuf> {
        for (name, text) in EXTRACTOR {
            fs::write(folder.join(name), text)?;
        }
        let program = folder.join("extractor");
        let mut command = Command::new(self.compiler);
        command.args(self.flags(&["--cxxflags"])?).args(["-O1", "-w"]);
        command.arg(folder.join("main.cpp")).arg("-o").arg(&program);
        // Not `all-targets`, which has libraries that a tree built only for llc lacks.
        let backends = self.ask(&["--targets-built"])?.to_lowercase();
        let components: Vec<_> = backends.split_whitespace().map(|name| format!("{name}codegen")).collect();
        let mut linking = vec!["--ldflags", "--libs", "--system-libs", "globalisel"];
        linking.extend(components.iter().map(String::as_str));
        command.args(self.flags(&linking)?);
        command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(self.folder("--libdir")?);
        let advice = "cannot build the extractor, which needs a C++ compiler (see --compiler) and LLVM's headers and libraries";
        printed(&mut command).context(advice)?;
        Ok(program)
    }

    fn flags(&self, options: &[&str]) -> Result<Vec<String>> {
        shlex::split(&self.ask(options)?).context("llvm-config printed a quote that is not closed")
    }

    fn folder(&self, option: &str) -> Result<PathBuf> {
        self.ask(&[option]).map(PathBuf::from)
    }

    fn ask(&self, options: &[&str]) -> Result<String> {
        printed(Command::new(self.llvm_config).args(options))
    }
}

fn printed(command: &mut Command) -> Result<String> {
    read_output(command, |output| Ok(std::io::read_to_string(output)?.trim().to_owned()))
}

/// Hands a program's output to `read` as it comes. If the program fails, its own words are the cause.
fn read_output<T>(
    command: &mut Command,
    read: impl FnOnce(&mut BufReader<ChildStdout>) -> Result<T>,
) -> Result<T> {
    let name = OsStr::display(command.get_program()).to_string();
    let mut messages = tempfile::tempfile()?;
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(messages.try_clone()?);
    let mut child = command.spawn().with_context(|| format!("cannot run {name}"))?;
    let mut output = BufReader::new(child.stdout.take().expect("the output is piped"));
    let result = read(&mut output);
    // A program that still has more to say is not the one that failed.
    if result.is_err() && output.fill_buf().is_ok_and(|rest| !rest.is_empty()) {
        child.kill()?;
        child.wait()?;
        return result;
    }
    let status = child.wait()?;
    if !status.success() {
        bail!("{name} failed ({status}): {}", complaint(&mut messages)?);
    }
    result
}

/// From the first line that speaks of an error, else the last lines.
fn complaint(messages: &mut File) -> Result<String> {
    let mut bytes = Vec::new();
    messages.rewind()?;
    messages.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    let first = lines.iter().position(|line| line.contains("error:") || line.contains("undefined reference"));
    let shown = lines[first.unwrap_or(lines.len().saturating_sub(LONGEST_COMPLAINT))..].iter();
    Ok(shown.take(LONGEST_COMPLAINT).copied().collect::<Vec<_>>().join("\n"))
}
