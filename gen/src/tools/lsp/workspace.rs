//! The specs that the open documents belong to, each checked again when it is needed after a change.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::mpsc::Sender;
use std::time::Instant;

use lsp_types::{Diagnostic, DidChangeTextDocumentParams, PublishDiagnosticsParams};
use lsp_types::{TextDocumentItem, TextDocumentPositionParams, Uri};
use serde_json::Value;

use super::analysis::{Analysis, Cursor};
use super::breaking::{self, Reviewer, Warning};
use super::buffers::{Buffer, Buffers, identity, path_of};
use super::{Event, POLL, diagnostics, roots};

/// What `initializationOptions` may set.
pub struct Settings {
    spec: Option<PathBuf>,
    base: Option<String>,
}

impl Settings {
    pub fn new(initialize: &Value) -> Result<Settings, String> {
        let option = |name: &str| match &initialize["initializationOptions"][name] {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text.clone())),
            other => Err(format!("the option `{name}` must be a string, not {other}")),
        };
        let uris = [&initialize["rootUri"], &initialize["workspaceFolders"][0]["uri"]];
        let folder = uris.into_iter().find_map(|uri| path_of(&uri.as_str()?.into()));
        let folder = folder.or(std::env::current_dir().ok()).unwrap_or_default();
        Ok(Settings { spec: option("spec")?.map(|spec| folder.join(spec)), base: option("base")? })
    }
}

struct Project {
    /// The identities of its files.
    members: BTreeSet<PathBuf>,
    checked: Analysis,
    mended: OnceCell<Analysis>,
    /// Tells the review of this check from those of earlier ones.
    number: u64,
    breaking: Vec<Warning>,
}

pub struct Workspace {
    spec: Option<PathBuf>,
    buffers: Buffers,
    /// By the path of their root.
    projects: BTreeMap<PathBuf, Project>,
    reviewer: Reviewer,
    checks: u64,
    /// The files that were opened, edited or closed since the last check.
    changed: BTreeSet<PathBuf>,
    /// Whether a document may have another root now.
    roots_are_stale: bool,
    polled: Instant,
    /// What the editor shows, and whether that may be behind.
    published: HashMap<Uri, Vec<Diagnostic>>,
    has_news: bool,
    /// The documents whose new version gets an answer, even if it is the same.
    unanswered: HashSet<Uri>,
}

impl Workspace {
    pub fn new(settings: Settings, events: Sender<Event>) -> Workspace {
        if let Some(spec) = settings.spec.as_ref().filter(|spec| !spec.is_file()) {
            drop(events.send(Event::Warning(format!("the option `spec` names {}, which is no file", spec.display()))));
        }
        Workspace {
            spec: settings.spec,
            buffers: Buffers::default(),
            projects: BTreeMap::new(),
            reviewer: Reviewer::start(settings.base, events),
            checks: 0,
            changed: BTreeSet::new(),
            roots_are_stale: false,
            polled: Instant::now(),
            published: HashMap::new(),
            has_news: false,
            unanswered: HashSet::new(),
        }
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let Some(path) = path_of(&uri) else { return };
        self.unanswered.insert(uri.clone());
        self.changed.insert(identity(&path));
        self.buffers.0.insert(identity(&path), Buffer { uri, path, version, text, is_spec: false });
        self.roots_are_stale = true;
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(key) = self.buffers.key(&params.text_document.text_document_identifier.uri) else { return };
        let buffer = self.buffers.0.get_mut(&key).expect("it is open");
        params.content_changes.into_iter().for_each(|change| buffer.apply(change));
        buffer.version = params.text_document.version;
        self.unanswered.insert(buffer.uri.clone());
        let is_stray = self.projects.values().all(|project| !project.members.contains(&key));
        self.roots_are_stale |= is_stray && roots::looks_like_spec(&buffer.path, &buffer.text);
        self.changed.insert(key);
    }

    pub fn close(&mut self, uri: &Uri) {
        let Some(key) = self.buffers.key(uri) else { return };
        self.buffers.0.remove(&key);
        self.changed.insert(key);
        self.roots_are_stale = true;
    }

    /// Has the next check take in what may have been saved.
    pub fn look_at_disk(&mut self) {
        self.roots_are_stale = true;
    }

    pub fn reviewed(&mut self, outcome: &breaking::Outcome) {
        if let Some(project) = self.projects.get_mut(&outcome.root).filter(|project| project.number == outcome.number) {
            self.has_news |= project.breaking != outcome.warnings;
            project.breaking = outcome.warnings.clone();
        }
    }

    /// The check of the spec that a document is in, and the document's number there.
    pub fn checked(&mut self, uri: &Uri) -> Option<(&Analysis, usize)> {
        self.refresh();
        let key = identity(&path_of(uri)?);
        self.projects.values().find_map(|project| Some((&project.checked, project.checked.file(&key)?)))
    }

    /// A position, in an analysis that knows the spec's names even if some of it does not parse.
    pub fn cursor(&mut self, at: &TextDocumentPositionParams) -> Option<Cursor<'_>> {
        self.refresh();
        let key = identity(&path_of(&at.text_document.uri)?);
        self.projects.values().filter(|project| project.members.contains(&key)).find_map(|project| {
            let mended = || project.mended.get_or_init(|| Analysis::mend(&project.checked.root, &self.buffers));
            let analysis = if project.checked.is_whole { &project.checked } else { mended() };
            Some(analysis.cursor(analysis.file(&key)?, at.position))
        })
    }

    /// The diagnostics of each file for which they have changed.
    pub fn news(&mut self) -> Vec<PublishDiagnosticsParams> {
        if self.polled.elapsed() >= POLL {
            self.polled = Instant::now();
            self.roots_are_stale |= self.projects.values().any(|project| project.checked.is_outdated());
        }
        self.refresh();
        if !std::mem::take(&mut self.has_news) {
            return Vec::new();
        }
        let mut current: HashMap<Uri, Vec<Diagnostic>> = HashMap::new();
        for project in self.projects.values() {
            let found = diagnostics::by_file(&project.checked, &project.breaking);
            for (document, mut found) in project.checked.documents.iter().zip(found) {
                // Two specs may include one file.
                let known = current.entry(document.uri.clone()).or_default();
                found.retain(|each| !known.contains(each));
                known.extend(found);
            }
        }
        let (before, unanswered) = (std::mem::take(&mut self.published), std::mem::take(&mut self.unanswered));
        let mut news = Vec::new();
        for uri in BTreeSet::from_iter(before.keys().chain(current.keys()).map(|uri| &uri.0)) {
            let uri = Uri(uri.clone());
            let [old, new] = [&before, &current].map(|all| all.get(&uri).map_or(&[][..], Vec::as_slice));
            if old != new || unanswered.contains(&uri) {
                let version = self.buffers.0.values().find(|buffer| buffer.uri == uri).map(|buffer| buffer.version);
                news.push(PublishDiagnosticsParams { version, diagnostics: new.into(), uri });
            }
        }
        self.published = current;
        news
    }

    /// Checks the specs that have changed.
    fn refresh(&mut self) {
        let changed = std::mem::take(&mut self.changed);
        let is_changed = |project: &Project| !project.members.is_disjoint(&changed);
        for root in Vec::from_iter(self.projects.iter().filter(|each| is_changed(each.1)).map(|each| each.0.clone())) {
            let Project { members, checked, .. } = self.check(root);
            let files = BTreeSet::from_iter(checked.documents.iter().map(|document| document.identity.clone()));
            let includes_differ = if checked.is_whole { files != *members } else { !files.is_subset(members) };
            self.roots_are_stale |= includes_differ;
        }
        if std::mem::take(&mut self.roots_are_stale) {
            self.find_projects();
        }
    }

    fn find_projects(&mut self) {
        let mut wanted = BTreeMap::new();
        for key in Vec::from_iter(self.buffers.0.keys().cloned()) {
            let root = roots::root_of(&self.buffers.0[&key].path, self.spec.as_deref(), &self.buffers);
            let is_named = self.spec.as_ref().is_some_and(|spec| identity(spec) == identity(&root));
            let text = String::from_utf8_lossy(&self.buffers.read(&root).unwrap_or_default()).into_owned();
            let buffer = self.buffers.0.get_mut(&key).expect("it is open");
            buffer.is_spec = buffer.is_spec || is_named || roots::looks_like_spec(&root, &text);
            if buffer.is_spec {
                wanted.entry(identity(&root)).or_insert(root);
            }
        }
        // Files that include each other are each other's roots, and one of them is enough.
        let mut kept: BTreeMap<PathBuf, BTreeSet<PathBuf>> = BTreeMap::new();
        for (key, root) in wanted {
            let members = roots::members(&root, &self.buffers);
            if !kept.values().any(|others| others.contains(&key) && *others == members) {
                kept.insert(root, members);
            }
        }
        for (root, _) in self.projects.extract_if(.., |root, _| !kept.contains_key(root)) {
            self.reviewer.forget(root);
            self.has_news = true;
        }
        for (root, members) in kept {
            if self.projects.get(&root).is_none_or(|project| project.checked.is_outdated()) {
                self.check(root.clone());
            }
            self.projects.get_mut(&root).expect("it is checked").members = members;
        }
    }

    fn check(&mut self, root: PathBuf) -> &Project {
        let checked = Analysis::check(&root, &self.buffers);
        (self.checks, self.has_news) = (self.checks + 1, true);
        self.reviewer.review(&checked, self.checks);
        let (members, breaking) = match self.projects.remove(&root) {
            Some(old) => (old.members, breaking::carried(old.breaking, &old.checked, &checked)),
            None => Default::default(),
        };
        let project = Project { members, checked, mended: OnceCell::new(), number: self.checks, breaking };
        self.projects.entry(root).or_insert(project)
    }
}
