//! Checks one model with Verifpal and prints the report as JSON. Verifpal's own command is not used, because it asks
//! the network for updates.

use std::{env, io, process::ExitCode};

use verifpal::{Run, Verbosity, set_verbosity, verify_report_with_source_opts};

const SESSIONS: u8 = 2;

fn check() -> Result<(), String> {
    let path = env::args().nth(1).ok_or("usage: prisec-model FILE")?;
    set_verbosity(Verbosity::Silent);
    let (report, source) =
        verify_report_with_source_opts(&path, SESSIONS, false).map_err(|e| e.to_string())?;
    let run = Run::of("", &[(path, Ok(report))], &[source]);
    serde_json::to_writer(io::stdout(), &run).map_err(|e| e.to_string())
}

fn main() -> ExitCode {
    match check() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
