//! Diagnostics, pushed for the newest version of each open file.

use std::pin::pin;

use futures::future::{Either, select};
use mir_ide::Finding;
use mir_syntax::Severity;
use tokio::sync::watch;
use tower_lsp::jsonrpc::{ErrorCode, Result};
use tower_lsp::lsp_types::*;

use super::Server;
use super::convert::File;
use super::files::Version;

/// The whole list is sent again after each edit.
const MOST_DIAGNOSTICS: usize = 1000;

/// Runs until the file is closed. Versions that are overtaken are never finished.
pub(super) async fn publish_each(server: Server, mut versions: watch::Receiver<Version>) {
    loop {
        let version = versions.borrow_and_update().clone();
        let (uri, number) = (version.uri.clone(), version.number);
        let is_pulled = server.files().pulls_diagnostics;
        let list = version.answer(move |file| if is_pulled { Vec::new() } else { diagnostics(file) });
        let still_open = match select(pin!(versions.changed()), pin!(list)).await {
            Either::Left((changed, _)) => changed,
            Either::Right((answer, changed)) => {
                let list = match answer {
                    Err(error) if error.code == ErrorCode::ContentModified => None,
                    Err(error) => Some(vec![failure(&error.message)]),
                    Ok(list) => Some(list),
                };
                if let Some(list) = list {
                    server.client.publish_diagnostics(uri.clone(), list, Some(number)).await;
                }
                changed.await
            }
        };
        if still_open.is_err() {
            let was_opened_again = server.files().open.contains_key(&uri);
            if !was_opened_again {
                server.client.publish_diagnostics(uri, Vec::new(), None).await;
            }
            return;
        }
    }
}

impl Server {
    /// From the first such request on, the pushed lists are empty.
    pub(super) async fn pull_diagnostics(&self, uri: &Url) -> Result<DocumentDiagnosticReportResult> {
        if !std::mem::replace(&mut self.files().pulls_diagnostics, true) {
            self.files().open.values().for_each(|newest| newest.send_modify(|_| {}));
        }
        let items = self.answer(uri, |file| Some(diagnostics(file))).await?.unwrap_or_default();
        let full_document_diagnostic_report = FullDocumentDiagnosticReport { result_id: None, items };
        let report =
            RelatedFullDocumentDiagnosticReport { related_documents: None, full_document_diagnostic_report };
        Ok(DocumentDiagnosticReport::Full(report).into())
    }
}

fn diagnostics(file: &File) -> Vec<Diagnostic> {
    let mut findings = file.findings();
    if findings.len() > MOST_DIAGNOSTICS {
        findings.sort_by_key(|finding| finding.severity);
        let left_out = findings.split_off(MOST_DIAGNOSTICS).len();
        findings[MOST_DIAGNOSTICS - 1].diagnostic.message +=
            &format!(" ({left_out} more findings are not shown)");
    }
    findings.iter().map(|finding| diagnostic(file, finding)).collect()
}

pub fn diagnostic(file: &File, finding: &Finding) -> Diagnostic {
    let found = &finding.diagnostic;
    let (severity, note) = match finding.severity {
        _ if finding.expected => (DiagnosticSeverity::INFORMATION, " (the test expects this)"),
        Severity::Error => (DiagnosticSeverity::ERROR, ""),
        Severity::Warning => (DiagnosticSeverity::WARNING, ""),
        Severity::Hint => (DiagnosticSeverity::HINT, ""),
    };
    let related = found.related.iter().map(|(span, message)| DiagnosticRelatedInformation {
        location: file.location(*span),
        message: message.clone(),
    });
    Diagnostic {
        range: file.range(found.span),
        related_information: (!found.related.is_empty()).then(|| related.collect()),
        ..ours(found.code.name, severity, found.message.clone() + note)
    }
}

fn failure(cause: &str) -> Diagnostic {
    let found = Finding::of_failure(cause).diagnostic;
    ours(found.code.name, DiagnosticSeverity::ERROR, found.message)
}

fn ours(code: &str, severity: DiagnosticSeverity, message: String) -> Diagnostic {
    let code = Some(NumberOrString::String(code.into()));
    Diagnostic {
        code,
        severity: Some(severity),
        source: Some("mir-lsp".into()),
        message,
        ..Default::default()
    }
}
