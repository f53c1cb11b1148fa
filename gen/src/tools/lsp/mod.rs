//! `attrgen lsp`: the language server. This file speaks the protocol, and leaves each question to its own module.

// What is open, which spec it belongs to, and what checking that spec finds.
mod analysis;
mod buffers;
mod outline;
mod roots;
mod workspace;

// The answers.
mod breaking;
mod complete;
mod diagnostics;
mod expression;
mod hover;
mod rename;
mod symbol;

use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::{self as lsp, LspNotificationMethod as Told, LspRequestMethod as Asked, MessageType};
use serde_json::{Value, from_value, json};

use crate::Report;
use workspace::{Settings, Workspace};

/// How often the server looks for a new commit, and for files that changed on the disk.
const POLL: Duration = Duration::from_secs(1);

enum Event {
    Message(Message),
    Reviewed(breaking::Outcome),
    /// Something to tell the user.
    Warning(String),
    /// The end of the input, or why no more of it can be read.
    End(io::Result<()>),
}

/// Why a request has no answer.
struct Refusal(ErrorCode, String);

impl From<serde_json::Error> for Refusal {
    fn from(error: serde_json::Error) -> Refusal {
        Refusal(ErrorCode::InvalidParams, error.to_string())
    }
}

/// Serves one editor until it leaves, and returns whether it first asked for a shutdown.
pub fn serve(input: impl BufRead + Send + 'static, output: impl Write) -> Result<bool, Report> {
    let (events, queue) = mpsc::channel();
    let mut server = Server { output, events: events.clone(), workspace: None, is_shut_down: false };
    std::thread::spawn(move || listen(input, &events));
    let mut run = || loop {
        // All that is queued is taken before anything is checked, so only the last of several edits costs time.
        for event in queue.recv_timeout(POLL).into_iter().chain(queue.try_iter()) {
            match event {
                Event::Message(Message::Notification(told)) if told.method == "exit" => return Ok(server.is_shut_down),
                Event::End(result) => return result.map(|()| server.is_shut_down),
                Event::Message(Message::Notification(told)) => server.notice(told)?,
                Event::Message(Message::Request(request)) => server.respond(request)?,
                Event::Message(Message::Response(_)) => {}
                Event::Reviewed(outcome) => server.workspace.iter_mut().for_each(|open| open.reviewed(&outcome)),
                Event::Warning(message) => server.warn(message)?,
            }
        }
        server.publish()?;
    };
    run().map_err(|error: io::Error| {
        let help = "an editor starts this command, and speaks the Language Server Protocol with it";
        Report::failure("protocol", format!("cannot talk with the editor: {error}"), help)
    })
}

/// Reads messages. After one with a bad body the next can still be found, but not after one with a bad header.
fn listen(mut input: impl BufRead, events: &Sender<Event>) {
    let is_in_body = |error: &io::Error| {
        error.to_string().starts_with("malformed LSP payload")
            || error.get_ref().is_some_and(|inner| inner.is::<std::string::FromUtf8Error>())
    };
    loop {
        let event = match Message::read(&mut input) {
            Ok(Some(message)) => Event::Message(message),
            Err(error) if is_in_body(&error) => Event::Warning("skipped a message that is not JSON-RPC".into()),
            end => Event::End(end.map(drop)),
        };
        let is_last = matches!(event, Event::End(_));
        if events.send(event).is_err() || is_last {
            return;
        }
    }
}

struct Server<W> {
    output: W,
    events: Sender<Event>,
    /// There is none before `initialize`.
    workspace: Option<Workspace>,
    is_shut_down: bool,
}

impl<W: Write> Server<W> {
    fn respond(&mut self, Request { id, method, params }: Request) -> io::Result<()> {
        let response = match guarded(|| self.answer(&method, params)) {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
        };
        Message::from(response).write(&mut self.output)
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<Value, Refusal> {
        let Some(workspace) = &mut self.workspace else {
            if method != "initialize" {
                return Err(Refusal(ErrorCode::ServerNotInitialized, "send `initialize` first".into()));
            }
            let settings = Settings::new(&params).map_err(|why| Refusal(ErrorCode::InvalidParams, why))?;
            self.workspace = Some(Workspace::new(settings, self.events.clone()));
            return Ok(introduction());
        };
        let refused = |why| Refusal(ErrorCode::RequestFailed, why);
        Ok(match Asked::from(method) {
            _ if self.is_shut_down => return Err(Refusal(ErrorCode::InvalidRequest, "the server is shut down".into())),
            Asked::Initialize => return Err(Refusal(ErrorCode::InvalidRequest, "the server is running".into())),
            Asked::Shutdown => {
                self.is_shut_down = true;
                Value::Null
            }
            Asked::TextDocumentHover => json!(workspace.cursor(&from_value(params)?).and_then(hover::hover)),
            Asked::TextDocumentCompletion => json!(workspace.cursor(&from_value(params)?).map(complete::complete)),
            Asked::TextDocumentDefinition => json!(workspace.cursor(&from_value(params)?).map(symbol::definitions)),
            Asked::TextDocumentReferences => {
                let lsp::ReferenceParams { text_document_position_params: at, context, .. } = from_value(params)?;
                json!(workspace.cursor(&at).map(|cursor| symbol::references(cursor, context.include_declaration)))
            }
            Asked::TextDocumentPrepareRename => {
                json!(workspace.cursor(&from_value(params)?).map(rename::prepare).transpose().map_err(refused)?)
            }
            Asked::TextDocumentRename => {
                let lsp::RenameParams { text_document_position_params: at, new_name, .. } = from_value(params)?;
                let edit = workspace.cursor(&at).map(|cursor| rename::rename(cursor, &new_name));
                json!(edit.transpose().map_err(refused)?)
            }
            Asked::TextDocumentCodeAction => {
                let params: lsp::CodeActionParams = from_value(params)?;
                let found = workspace.checked(&params.text_document.uri);
                json!(found.map(|(analysis, file)| diagnostics::quick_fixes(analysis, file, &params)))
            }
            _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("attrgen does not answer `{method}`"))),
        })
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        let Some(workspace) = &mut self.workspace else { return Ok(()) };
        let taken = guarded(|| {
            match Told::from(method.as_str()) {
                Told::TextDocumentDidOpen => {
                    workspace.open(from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document)
                }
                Told::TextDocumentDidChange => workspace.change(from_value(params)?),
                Told::TextDocumentDidClose => {
                    workspace.close(&from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri)
                }
                Told::TextDocumentDidSave | Told::WorkspaceDidChangeWatchedFiles => workspace.look_at_disk(),
                _ => {}
            }
            Ok(())
        });
        taken.or_else(|Refusal(_, why)| self.warn(format!("skipped `{method}`: {why}")))
    }

    fn publish(&mut self) -> io::Result<()> {
        let Some(workspace) = self.workspace.as_mut().filter(|_| !self.is_shut_down) else { return Ok(()) };
        match guarded(|| Ok(workspace.news())) {
            Ok(news) => {
                news.into_iter().try_for_each(|each| self.tell(Told::TextDocumentPublishDiagnostics, json!(each)))
            }
            Err(Refusal(_, why)) => self.warn(why),
        }
    }

    fn warn(&mut self, message: String) -> io::Result<()> {
        let params = lsp::ShowMessageParams { kind: MessageType::Warning, message: format!("attrgen: {message}") };
        self.tell(Told::WindowShowMessage, json!(params))
    }

    fn tell(&mut self, method: Told, params: Value) -> io::Result<()> {
        Message::from(Notification { method: method.into(), params }).write(&mut self.output)
    }
}

/// Keeps a fault in one answer from ending the session.
fn guarded<T>(work: impl FnOnce() -> Result<T, Refusal>) -> Result<T, Refusal> {
    let fault = |_| Err(Refusal(ErrorCode::InternalError, "an internal error; the server's log has its place".into()));
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault)
}

fn introduction() -> Value {
    json!({
        "serverInfo": { "name": "attrgen", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            "textDocumentSync": { "openClose": true, "change": lsp::TextDocumentSyncKind::Full, "save": true },
            "hoverProvider": true,
            "completionProvider": { "triggerCharacters": [".", "\"", "'", "[", "("] },
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
            "codeActionProvider": { "codeActionKinds": [lsp::CodeActionKind::QuickFix] },
        },
    })
}
