//! Drives tower-lsp's service over standard input and output.
//!
//! This stands in for `tower_lsp::Server`, which ends at the first bad frame or panic, outlives
//! `exit`, runs four handlers at a time and does not start them in order.

use std::io;
use std::panic::AssertUnwindSafe;
use std::process::{self, ExitCode};
use std::time::Duration;

use futures::{FutureExt, SinkExt, StreamExt};
use serde::Serialize;
use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_lsp::{ClientSocket, LanguageServer, LspService};
use tower_service::Service;

use super::frames::{self, Incoming};
use super::parent;

/// How long answers that are under way may still take once the client has finished.
const LAST_ANSWERS: Duration = Duration::from_millis(500);
/// Their answers can be megabytes long, and edits must not wait while those are encoded.
const LONG_ANSWERS: [&str; 5] = [
    "codeAction/resolve",
    "textDocument/documentSymbol",
    "textDocument/foldingRange",
    "textDocument/semanticTokens/full",
    "textDocument/rename",
];

pub async fn run(mut service: LspService<impl LanguageServer>, socket: ClientSocket) -> io::Result<ExitCode> {
    let (sender, mut inbox) = mpsc::unbounded_channel();
    read_in_background(sender.clone());
    let (own_thread, other_thread) = (Handle::current(), runtime_in_background()?);
    let (to_client, mut from_client) = socket.split();
    tokio::spawn(to_client.for_each(|request| async move { send(&request) }));

    let mut handlers = JoinSet::new();
    let mut was_shut_down = false;
    while let Some(Some(incoming)) = inbox.recv().await {
        while handlers.try_join_next().is_some() {}
        match incoming {
            Incoming::Refused(response) => send(&response),
            Incoming::Response(response) => {
                // tower-lsp panics on a reply to a handler that was cancelled meanwhile.
                let _ = AssertUnwindSafe(from_client.send(response)).catch_unwind().await;
            }
            Incoming::Request(request) if request.method() == "exit" => break,
            Incoming::Request(request) => {
                was_shut_down |= request.method() == "shutdown";
                if request.method() == "initialize" {
                    let id = request.params().and_then(|it| it["processId"].as_i64()?.try_into().ok());
                    let sender = sender.clone();
                    tokio::spawn(parent::end_of(id).map(move |()| sender.send(None).is_ok()));
                }
                let thread =
                    if LONG_ANSWERS.contains(&request.method()) { &other_thread } else { &own_thread };
                let mut handler = Box::pin(handle(&mut service, request));
                // A handler applies its edit or takes its version before it first waits, so starting
                // each one here keeps the order of the messages.
                if (&mut handler).now_or_never().is_none() {
                    handlers.spawn_on(handler, thread);
                }
            }
        }
    }
    let _ = tokio::time::timeout(LAST_ANSWERS, async { while handlers.join_next().await.is_some() {} }).await;
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Sends `None` once the client is gone.
fn read_in_background(sender: mpsc::UnboundedSender<Option<Incoming>>) {
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        let messages = std::iter::from_fn(|| frames::read(&mut input));
        messages.map(Some).chain([None]).all(|message| sender.send(message).is_ok())
    });
}

fn runtime_in_background() -> io::Result<Handle> {
    let runtime = Builder::new_current_thread().build()?;
    let handle = runtime.handle().clone();
    std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    Ok(handle)
}

fn handle<S: LanguageServer>(
    service: &mut LspService<S>,
    request: Request,
) -> impl Future<Output = ()> + use<S> {
    let id = request.id().cloned();
    let method = request.method().to_owned();
    let answer = AssertUnwindSafe(service.call(request)).catch_unwind();
    async move {
        match (answer.await, id) {
            (Ok(Ok(Some(response))), _) => send(&response),
            (_, None) => {}
            (Ok(_), Some(id)) => send(&Response::from_error(id, Error::method_not_found())),
            (Err(_), Some(id)) => {
                let message = format!("mir-lsp failed on {method}; its log has the cause").into();
                send(&Response::from_error(id, Error { message, ..Error::internal_error() }));
            }
        }
    }
}

fn send(message: &impl Serialize) {
    if frames::write(&mut io::stdout().lock(), message).is_err() {
        // The client is gone.
        process::exit(1);
    }
}
