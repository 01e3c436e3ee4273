//! Taking times and printing them.

use std::time::{Duration, Instant};

/// A label and a figure for each row.
pub type Column = Vec<(String, String)>;

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Of 21 rounds, or of at least 3 where those take more than a second.
pub fn median(mut round: impl FnMut(usize) -> Duration) -> Duration {
    let (start, mut times) = (Instant::now(), Vec::new());
    while times.len() < 3 || times.len() < 21 && start.elapsed() < Duration::from_secs(1) {
        times.push(round(times.len()));
    }
    times.sort();
    times[times.len() / 2]
}

pub fn milliseconds(time: Duration) -> String {
    let milliseconds = time.as_secs_f64() * 1e3;
    format!("{milliseconds:.*} ms", usize::from(milliseconds < 10.0))
}

pub fn beside(ours: Duration, llc: Duration) -> String {
    format!("{} ({:.0}x)", milliseconds(ours), llc.div_duration_f64(ours))
}

pub fn megabytes(kilobytes: u64) -> String {
    format!("{} MB", kilobytes >> 10)
}

/// The columns have the same rows, and each has its heading.
pub fn print_table(title: &str, columns: &[(String, Column)]) {
    let Some((_, first)) = columns.first() else { return };
    let print_row = |label: &str, cells: Vec<&String>| {
        println!("| {label:32} |{}", cells.iter().map(|cell| format!(" {cell:>16} |")).collect::<String>());
    };
    print_row(title, columns.iter().map(|(heading, _)| heading).collect());
    println!("|---|{}", "--:|".repeat(columns.len()));
    for (row, (label, _)) in first.iter().enumerate() {
        print_row(label, columns.iter().map(|(_, column)| &column[row].1).collect());
    }
    println!();
}
