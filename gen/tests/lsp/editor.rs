//! Stands in for an editor: starts `attrgen lsp`, and speaks the protocol with it.

use std::collections::BTreeMap;
use std::io::{BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use crate::Project;

pub struct Editor<'a> {
    project: &'a Project,
    pub server: Child,
    inbox: Receiver<Message>,
    /// The text of each open file.
    texts: BTreeMap<String, String>,
    /// What was last published for each file, and how often anything was.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    pub publications: usize,
    pub warnings: Vec<String>,
    count: i32,
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        drop((self.server.kill(), self.server.wait()));
    }
}

impl<'a> Editor<'a> {
    pub fn new(project: &'a Project) -> Self {
        Editor::with_options(project, Value::Null)
    }

    pub fn with_options(project: &'a Project, options: Value) -> Self {
        let mut editor = Editor::uninitialised(project, &mut Command::new(env!("CARGO_BIN_EXE_attrgen")));
        editor.initialise(options);
        editor
    }

    pub fn uninitialised(project: &'a Project, command: &mut Command) -> Self {
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, inbox)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| Message::read(&mut output).ok()?).try_for_each(|each| sender.send(each))
        });
        let (texts, diagnostics) = Default::default();
        Editor { project, server, inbox, texts, diagnostics, publications: 0, warnings: Vec::new(), count: 0 }
    }

    pub fn initialise(&mut self, options: Value) {
        let params = json!({ "capabilities": {}, "rootUri": self.uri(""), "initializationOptions": options });
        assert_eq!(self.request("initialize", params).unwrap()["serverInfo"]["name"], "attrgen");
        self.notify("initialized", json!({}));
    }

    /// Spelled otherwise than the server would spell it.
    pub fn uri(&self, name: &str) -> String {
        format!("file://{}", self.project.path(name).display()).replace(' ', "%20").replace('é', "%c3%a9")
    }

    fn name(&self, uri: &str) -> String {
        assert!(uri.is_ascii() && !uri.contains(' '), "{uri}");
        let path = percent_decode_str(uri.strip_prefix("file://").unwrap()).decode_utf8().unwrap();
        path.strip_prefix(self.project.path("").to_str().unwrap()).unwrap().into()
    }

    pub fn text(&self, name: &str) -> String {
        self.texts.get(name).cloned().unwrap_or_else(|| self.project.read(name))
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    /// The result, or the error's code and message.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.count += 1;
        let request = Request::new(self.count.into(), method.into(), params);
        Message::from(request).write(self.server.stdin.as_mut().unwrap()).unwrap();
        loop {
            if let Message::Response(response) = self.receive() {
                assert_eq!(response.id, self.count.into());
                return response.response_result.map_err(|error| format!("{}: {}", error.code, error.message));
            }
        }
    }

    #[track_caller]
    fn receive(&mut self) -> Message {
        let message = self.inbox.recv_timeout(Duration::from_secs(30));
        let Ok(message) = message else { panic!("no message after {:#?} {:?}", self.diagnostics, self.warnings) };
        if let Message::Notification(Notification { method, params }) = &message {
            if method == "textDocument/publishDiagnostics" {
                let name = self.name(params["uri"].as_str().unwrap());
                self.diagnostics.insert(name, params["diagnostics"].as_array().unwrap().clone());
                self.publications += 1;
            } else {
                self.warnings.push(params["message"].as_str().unwrap().into());
            }
        }
        message
    }

    #[track_caller]
    pub fn wait(&mut self, is_done: impl Fn(&Self) -> bool) {
        while !is_done(self) {
            self.receive();
        }
    }

    /// Waits until a file's diagnostics are these, each as its code and the text that it marks.
    #[track_caller]
    pub fn expect(&mut self, name: &str, expected: &[&str]) {
        self.wait(|editor| {
            let text = editor.text(name);
            let show =
                |each: &Value| format!("{} {}", each["code"].as_str().unwrap(), &text[bytes(&text, &each["range"])]);
            editor.diagnostics.get(name).is_some_and(|found| found.iter().map(show).eq(expected.iter().copied()))
        });
    }

    pub fn open(&mut self, name: &str) -> &mut Self {
        let text = self.text(name);
        let document = json!({ "uri": self.uri(name), "languageId": "toml", "version": 0, "text": text });
        self.texts.insert(name.into(), text);
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
        self
    }

    pub fn close(&mut self, name: &str) {
        self.texts.remove(name);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn set(&mut self, name: &str, text: &str) -> &mut Self {
        if !self.texts.contains_key(name) {
            self.open(name);
        }
        self.count += 1;
        self.texts.insert(name.into(), text.into());
        let document = json!({ "uri": self.uri(name), "version": self.count });
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [{ "text": text }] }),
        );
        self
    }

    #[track_caller]
    pub fn replace(&mut self, name: &str, old: &str, new: &str) -> &mut Self {
        assert!(self.text(name).contains(old), "{old}");
        self.set(name, &self.text(name).replacen(old, new, 1))
    }

    /// Asks at the `^` of `near`, which but for that is part of the file.
    #[track_caller]
    pub fn ask(&mut self, method: &str, name: &str, near: &str, more: Value) -> Result<Value, String> {
        let offset = self.text(name).find(&near.replace('^', "")).expect(near) + near.find('^').unwrap();
        self.ask_at(method, name, offset, more)
    }

    pub fn ask_at(&mut self, method: &str, name: &str, offset: usize, mut params: Value) -> Result<Value, String> {
        let before = &self.text(name)[..offset];
        let character = before.rsplit('\n').next().unwrap().encode_utf16().count();
        let position = json!({ "line": before.matches('\n').count(), "character": character });
        params["textDocument"] = json!({ "uri": self.uri(name) });
        (params["range"], params["position"]) = (json!({ "start": position, "end": position }), position);
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Each location as its file and its line, with the range in angle brackets.
    pub fn places(&self, locations: &Value) -> Vec<String> {
        let show = |location: &Value| {
            let name = self.name(location["uri"].as_str().unwrap());
            let text = self.text(&name);
            let bytes = bytes(&text, &location["range"]);
            let (before, after) = (text[..bytes.start].rsplit('\n').next(), text[bytes.end..].lines().next());
            format!("{name}: {}<{}>{}", before.unwrap(), &text[bytes], after.unwrap_or_default())
        };
        locations.as_array().unwrap().iter().map(show).collect()
    }

    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let name = self.name(uri);
            self.set(&name, &edited(&self.text(&name), edits.as_array().unwrap()));
        }
    }
}

/// The edits are in the order of their places.
pub fn edited(text: &str, edits: &[Value]) -> String {
    let mut result = text.to_owned();
    edits
        .iter()
        .rev()
        .for_each(|edit| result.replace_range(bytes(text, &edit["range"]), edit["newText"].as_str().unwrap()));
    result
}

fn bytes(text: &str, range: &Value) -> std::ops::Range<usize> {
    let offset = |position: &Value| {
        let [line, character] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + String::from_utf16_lossy(&Vec::from_iter(text[start..].encode_utf16().take(character))).len()
    };
    offset(&range["start"])..offset(&range["end"])
}
